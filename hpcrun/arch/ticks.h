/* SPDX-License-Identifier: BSD-3-Clause */
/* ticks.h - the CPU's own counter, at a third of the cost of the clock. Its rate is steady but not
 * known, so use it for intervals, and scale those by comparing it with the clock. */
#pragma once

#include <stdint.h>

static inline int64_t arch_ticks(void)
{
#if defined(__x86_64__)
    return (int64_t)__builtin_ia32_rdtsc();
#else
    int64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#endif
}
