/* SPDX-License-Identifier: BSD-3-Clause */
/* The same loop, three times as long under `three` as under `one`. The argument scales both. */
#include <stdlib.h>

#include "work.h"

APART static void count_to(long limit)
{
    for (long i = 0; i < limit; i++)
        STAY();
}

APART static void three(long unit)
{
    count_to(3 * unit);
    STAY();
}

APART static void one(long unit)
{
    count_to(unit);
    STAY();
}

int main(int argc, char **argv)
{
    long unit = (argc > 1 ? strtol(argv[1], NULL, 10) : 1) * 1000000;
    three(unit);
    one(unit);
#ifdef ENDS_IN_EXIT
    exit(0);
#endif
    return 0;
}
