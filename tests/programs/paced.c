/* SPDX-License-Identifier: BSD-3-Clause */
/* Spends the first 30% of every cycle of the clock in `early`, where a sampler that keeps step with
 * the cycle sees all or nothing. The argument is the cycle in microseconds. It prints the true
 * percentage, by counting turns: other programs take their time in step with the tick too. */
#include <stdio.h>
#include <stdlib.h>

#include "work.h"

static double cycle;
static long early_turns, late_turns;

static inline double phase(void)
{
    double cycles = seconds_on(CLOCK_MONOTONIC) / cycle;
    return cycles - (double)(long)cycles;
}

APART static void early(void)
{
    while (phase() < 0.3)
        early_turns++;
}

APART static void late(void)
{
    while (phase() >= 0.3)
        late_turns++;
}

int main(int argc, char **argv)
{
    cycle = strtod(argv[argc - 1], NULL) * 1e-6;
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < 6) {
        early();
        late();
    }
    printf("%f\n", 100.0 * (double)early_turns / (double)(early_turns + late_turns));
    return 0;
}
