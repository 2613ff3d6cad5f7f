/* SPDX-License-Identifier: BSD-3-Clause */
/* busy.h - work of a known length, nearly all of it in user mode. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline int64_t thread_time_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * INT64_C(1000000) + now.tv_nsec / 1000;
}

static inline void spin(int64_t turns)
{
    for (int64_t turn = 0; turn < turns; turn++)
        __asm__ volatile("" : "+r"(turn));
}

static inline void busy_until(int64_t thread_us)
{
    while (thread_time_us() < thread_us)
        spin(10000);
}
