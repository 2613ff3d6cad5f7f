/* SPDX-License-Identifier: BSD-3-Clause */
/* Three phases that end at set times on the wall clock, however busy the machine. */
#include "work.h"

#define PHASE(name, end)                                                                           \
    APART static void name(double start)                                                           \
    {                                                                                              \
        while (seconds_on(CLOCK_MONOTONIC) < start + (end))                                        \
            burn(0.001);                                                                           \
    }

PHASE(first, 0.5)
PHASE(second, 1.5)
PHASE(third, 2.0)

int main(void)
{
    double start = seconds_on(CLOCK_MONOTONIC);
    first(start);
    second(start);
    third(start);
    return 0;
}
