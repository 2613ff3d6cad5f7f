/* SPDX-License-Identifier: BSD-3-Clause */
/* loan.h - lets the wall-time watcher charge a thread's tree and rows while the thread does not.
 * Each side raises its flag and then reads the other's. The watcher gives way at once; the owner
 * waits, for as long as one charge takes.
 * Signals: safe.
 * Cost:    one branch, unless wall time is measured. */
#pragma once

#include "hpcrun/runtime/lock.h"

struct loan {
    bool is_offered;
    _Atomic uint32_t owner_depth; /* of its calls into the runtime, besides the guard */
    atomic_bool is_out;
};

/* The owner has raised a flag: `busy`, or its depth. */
static inline void loan_await_return(struct loan *loan)
{
    if (!loan->is_offered)
        return;
    atomic_thread_fence(memory_order_seq_cst);
    for (uint64_t start_ns = 0; loan->is_out;) {
        uint64_t now_ns = monotonic_ns();
        start_ns = start_ns ?: now_ns;
        if (now_ns - start_ns > LOCK_PATIENCE_NS)
            return;
        if (now_ns - start_ns > 2 * NS_PER_US) /* the watcher may need this CPU */
            sys_sleep_ns(now_ns - start_ns);
    }
}

/* These nest. A handler leaves the depth as it found it, so no locked addition is needed. */
static inline void loan_withhold(struct loan *loan)
{
    atomic_store_explicit(&loan->owner_depth, loan->owner_depth + 1, memory_order_relaxed);
    loan_await_return(loan);
}

static inline void loan_allow(struct loan *loan)
{
    atomic_store_explicit(&loan->owner_depth, loan->owner_depth - 1, memory_order_release);
}

static inline bool loan_take(struct loan *loan, const volatile bool *owner_is_busy)
{
    loan->is_out = true;
    atomic_thread_fence(memory_order_seq_cst);
    bool is_free = !*owner_is_busy && !loan->owner_depth;
    atomic_thread_fence(memory_order_acquire);
    if (!is_free)
        loan->is_out = false;
    return is_free;
}

static inline void loan_return(struct loan *loan)
{
    loan->is_out = false;
}
