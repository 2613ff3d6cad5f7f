/* SPDX-License-Identifier: BSD-3-Clause */
/* Spends the first 30% of every cycle of the clock in `early`, where a sampler that keeps step with
 * the cycle sees all or nothing. The argument is the cycle in microseconds. */
#include <stdlib.h>

#include "work.h"

static double cycle;

static inline double phase(void)
{
    double cycles = seconds_on(CLOCK_MONOTONIC) / cycle;
    return cycles - (double)(long)cycles;
}

APART static void early(void)
{
    while (phase() < 0.3)
        continue;
}

APART static void late(void)
{
    while (phase() >= 0.3)
        continue;
}

int main(int argc, char **argv)
{
    cycle = strtod(argv[argc - 1], NULL) * 1e-6;
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < 6) {
        early();
        late();
    }
    return 0;
}
