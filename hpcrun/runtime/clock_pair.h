/* SPDX-License-Identifier: BSD-3-Clause */
/* clock_pair.h - one moment on the CPU's counter and on the clock. Two give the counter's rate.
 * Signals: safe. */
#pragma once

#include "hpcrun/arch/ticks.h"
#include "hpcrun/runtime/sys.h"

struct clock_pair {
    int64_t ticks;
    uint64_t ns;
};

/* The quickest of a few tries, as the thread may be interrupted between the two. */
static inline struct clock_pair clock_pair_read(void)
{
    struct clock_pair best = {0};
    int64_t least = INT64_MAX;
    for (int i = 0; i < 3; i++) {
        int64_t before = arch_ticks();
        uint64_t ns = monotonic_ns();
        int64_t took = arch_ticks() - before;
        if (took < least)
            least = took, best = (struct clock_pair){before + took / 2, ns};
    }
    return best;
}
