/* SPDX-License-Identifier: BSD-3-Clause */
/* Usage: steady STEPS STEP_US [SLOWED]
 * Time steps of eight phases, one of them in the kernel. Each is paced by the thread's CPU clock,
 * so that runs differ by sampling alone. The phase numbered SLOWED gains a tenth of the whole. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "busy.h"

/* A macro, because an inlined function would be charged in the phase's place. The line keeps
 * the compiler from making one function of them. */
#define PHASE(name)                                                                                \
    __attribute__((noinline)) static void name(int64_t end_us)                                     \
    {                                                                                              \
        while (thread_time_us() < end_us)                                                          \
            for (int turn = 0; turn < 100000; turn++)                                              \
                __asm__ volatile("" : "+r"(turn) : "i"(__LINE__));                                 \
    }

PHASE(phase0)
PHASE(phase1)
PHASE(phase2)
PHASE(phase3)
PHASE(phase4)
PHASE(phase5)
PHASE(phase6)

static int zeros;

static void read_zeros(int64_t end_us)
{
    static char buffer[1 << 18];
    while (thread_time_us() < end_us)
        if (read(zeros, buffer, sizeof buffer) < 0)
            exit(1);
}

int main(int argc, char **argv)
{
    static void (*const phases[])(int64_t) = {phase0, phase1, phase2, phase3,
                                              phase4, phase5, phase6, read_zeros};
    static const int percents[] = {32, 20, 14, 10, 7, 5, 4, 8};
    if (argc < 3)
        return 2;
    long steps = strtol(argv[1], NULL, 10), step_us = strtol(argv[2], NULL, 10);
    long slowed = argc > 3 ? strtol(argv[3], NULL, 10) : -1;
    zeros = open("/dev/zero", O_RDONLY);
    int64_t end_us = thread_time_us();
    for (long step = 0; step < steps; step++)
        for (int i = 0; i < 8; i++) {
            end_us += step_us * (percents[i] + (i == slowed ? 10 : 0)) / 100;
            phases[i](end_us);
        }
    return 0;
}
