/* SPDX-License-Identifier: BSD-3-Clause */
/* Usage: prof_deep DEPTH. All the time is below that many calls, of two functions in turn. */
#include <stdlib.h>

#include "work.h"

static void pong(long depth);

APART static void ping(long depth)
{
    if (depth > 1)
        pong(depth - 1);
    else
        burn(0.2);
    STAY();
}

APART static void pong(long depth)
{
    if (depth > 1)
        ping(depth - 1);
    else
        burn(0.21);
    STAY();
}

int main(int argc, char **argv)
{
    ping(argc > 1 ? strtol(argv[1], NULL, 10) : 1);
    return 0;
}
