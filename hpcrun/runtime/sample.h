/* SPDX-License-Identifier: BSD-3-Clause */
/* sample.h - the signal handler's work: ask each source what it has, and charge that to the stack.
 * Signals: all of it runs with signals blocked, on the runtime's stack. */
#pragma once

#include <signal.h>

#include "hpcrun/runtime/thread.h"
#include "hpcrun/unwind/unwind.h"

/* One arrival of the sampling signal. The stack is unwound at the first charge, if any. */
struct sample {
    struct thread *thread;
    const siginfo_t *info;
    const ucontext_t *context;
    uint64_t start_ns;
    uint32_t cpu;
    bool in_kernel;                   /* whether the charge being made is for work in the kernel */
    const struct perf_record *record; /* of the counter being charged, or NULL */
    bool unwound;
    uint32_t node;
    struct unwind unwind;
};

void sample_handle(const siginfo_t *info, const ucontext_t *context);

/* Whether measuring is on, and the user has not left out this thread or its region. */
bool sample_is_wanted(const struct thread *thread, uint64_t time_ns);

/* Outside the guard: sets `node`, if that has not been done. */
void sample_locate(struct sample *sample);

/* One sample of `metric`, on the interrupted context. */
void sample_charge(struct sample *sample, uint32_t metric, uint64_t value);

/* Counts it, and how its unwinding ended, for the quality table. sample_charge does this. */
void sample_count(const struct sample *sample, bool kept);

/* Cost that built up while the signal was blocked, whose place is therefore not known. */
void sample_charge_backlog(struct sample *sample, uint32_t metric, uint64_t value);

/* Books what was charged while the thread was inside the guard. */
void sample_book_deferred(struct thread *thread);

/* Fills `thread->frames`, root included, and returns their number. The caller sets `job->stack`.
 * A job that `is_foreign` brings its own room for frames. A `max_depth` of 0 means the limit. */
size_t sample_unwind(struct thread *thread, struct unwind *job, const struct registers *registers);

/* The same, but OpenMP's frames stay, and a worker's path does not lead to its region. */
size_t sample_unwind_as_is(struct thread *thread, struct unwind *job,
                           const struct registers *registers);

/* Records where a thread stands, at no cost. Its stack pointer may be invalid. */
void sample_note_position(struct thread *thread, const ucontext_t *context);
