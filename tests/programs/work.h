/* SPDX-License-Identifier: BSD-3-Clause */
/* Work of a known length, for programs whose true profile is known. */
#pragma once

#include <time.h>

#define APART __attribute__((noinline))
/* After a call, keeps it from becoming a jump. */
#define STAY() __asm__ volatile("")

static inline double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Spends this much of the thread's CPU time in the caller's own code, however busy the machine. */
__attribute__((always_inline)) static inline void burn(double seconds)
{
    double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + seconds;
    do {
        for (int i = 0; i < 200000; i++) /* burn's loop */
            STAY();
    } while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < end);
}
