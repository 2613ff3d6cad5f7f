/* SPDX-License-Identifier: BSD-3-Clause */
/* guard.h - lets a hook use its thread's tree and rows without the cost of blocking signals.
 * A sample that arrives inside the guard leaves them alone, and counts as measurement overhead.
 * The program's own handlers can still interrupt, or never return, so take no lock in there: use
 * thread_run_aside for that. */
#pragma once

#include "hpcrun/runtime/measuring.h"
#include "hpcrun/runtime/thread.h"

/* For bookkeeping that must go on while measuring is stopped, and charges nothing then.
 * NULL if the thread is not measured, or is inside the runtime already. */
static inline struct thread *guard_enter_always(void)
{
    struct thread *thread = thread_self;
    if (!thread || thread->busy || !thread->sampling)
        return NULL;
    thread->busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    loan_await_return(&thread->loan);
    return thread;
}

/* The same, and NULL too while measuring is stopped. */
static inline struct thread *guard_enter(void)
{
    return measuring_is_on() ? guard_enter_always() : NULL;
}

/* Books the samples that came meanwhile, and flushes rows. */
void guard_catch_up(struct thread *thread);

static inline void guard_leave(struct thread *thread)
{
    atomic_signal_fence(memory_order_seq_cst);
    __atomic_store_n(&thread->busy, false, __ATOMIC_RELEASE);
    if (thread->has_deferred || rows_want_flush(&thread->rows))
        guard_catch_up(thread);
}

/* Inside the guard: the node of the call that entered the runtime, or 0 if memory is spent. It
 * makes no system call for a path that has been seen before. */
uint32_t guard_caller_node(struct thread *thread);
