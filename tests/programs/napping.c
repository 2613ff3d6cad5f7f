/* SPDX-License-Identifier: BSD-3-Clause */
/* Works briefly between naps. On a shared core it gets the CPU back at a tick, and so is asleep or
 * queueing at every one. */
#include "work.h"

int main(void)
{
    for (int turn = 0; turn < 600; turn++) {
        burn(0.0003);
        nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
    }
    return 0;
}
