/* SPDX-License-Identifier: BSD-3-Clause */
/* part.h - the runtime's OpenMP part; docs/internals/openmp.md explains it. This holds its metrics,
 * and the clock that times waits.
 * Signals: safe. */
#pragma once

#include "hpcrun/arch/ticks.h"
#include "hpcrun/runtime/part.h"
#include "hpcrun/runtime/thread.h"

struct openmp {
    atomic_bool is_active; /* an OpenMP runtime has been met */
    _Atomic int64_t quantum;
    int64_t least_wait; /* a lock that is taken faster than this was free */
    uint64_t ns_per_megatick;
    uint32_t idle, blame, serial, lock_wait, lock_blame; /* metrics */
};

extern struct openmp openmp;
extern const struct part openmp_part;

/* Before the first wait is timed. Does nothing in a process that is not measured. */
void openmp_start_clock(void);

/* The part of an interval that ends now for which measuring was on. */
uint64_t openmp_measured_ns(int64_t ticks);

/* Chooses intervals in proportion to their length, so that few need a call path. Returns the ticks
 * that this one stands for: itself if it is long, else a quantum or 0. */
static inline int64_t openmp_weigh(int64_t *credit, int64_t ticks)
{
    int64_t quantum = atomic_load_explicit(&openmp.quantum, memory_order_relaxed);
    if (ticks >= quantum)
        return ticks;
    *credit += ticks > 0 ? ticks : 0;
    if (*credit < quantum)
        return 0;
    *credit -= quantum;
    return quantum;
}

/* Charges a wait to a placeholder under the call that entered the hook. */
void openmp_charge_wait(struct thread *thread, uint32_t metric, enum placeholder placeholder,
                        int64_t ticks);
