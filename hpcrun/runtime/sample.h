/* SPDX-License-Identifier: BSD-3-Clause */
/* sample.h - the signal handler's work: ask each source what it has, and charge that to the stack.
 * Signals: all of it runs with signals blocked, on the runtime's stack. */
#pragma once

#include <signal.h>

#include "hpcrun/runtime/thread.h"

/* One arrival of the sampling signal. The stack is unwound at the first charge, if any. */
struct sample {
    struct thread *thread;
    const siginfo_t *info;
    const ucontext_t *context;
    uint64_t start_ns;
    bool unwound;
    uint32_t node;
    enum count_kind shortfall; /* why the path is not whole, or COUNT_KINDS */
    bool decoded;
};

void sample_handle(const siginfo_t *info, const ucontext_t *context);

/* One sample of `metric`, on the interrupted context. */
void sample_charge(struct sample *sample, uint32_t metric, uint64_t value);

/* Cost that built up while the signal was blocked, whose place is therefore not known. */
void sample_charge_backlog(struct sample *sample, uint32_t metric, uint64_t value);

/* Fills `thread->frames`, root included, and returns their number. `sample` may be NULL. */
size_t sample_unwind(struct thread *thread, const struct registers *registers, struct span stack,
                     struct sample *sample);

/* Records where a thread stands, at no cost. Its stack pointer may be invalid. */
void sample_note_position(struct thread *thread, const ucontext_t *context);
