/* SPDX-License-Identifier: BSD-3-Clause */
/* All the time is at the bottom of five calls of `descend`, made from two places in it. */
#include "work.h"

APART static void bottom(void)
{
    burn(0.2);
}

APART static void descend(volatile int depth)
{
    if (depth == 1)
        bottom();
    else if (depth % 2)
        descend(depth - 1);
    else
        descend(depth - 1), depth = 0;
    STAY();
}

int main(void)
{
    descend(5);
    return 0;
}
