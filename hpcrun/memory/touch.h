/* SPDX-License-Identifier: BSD-3-Clause */
/* touch.h - who touched each page first. One perf event silently logs every page fault of a thread,
 * and another signals now and then, for a call path and to have the log read.
 * Threads: any thread may read another's log, under that thread's lock, with signals blocked. */
#pragma once

#include "hpcrun/memory/state.h"

struct sample;

void touch_start(void);

/* As a part's functions. */
void touch_thread_start(struct thread *thread);
void touch_thread_end(struct thread *thread);
void touch_after_fork(void);
void touch_poll(struct sample *sample);
void touch_flush_thread(struct thread *thread);
void touch_count_unseen(void);

/* The rest is for hooks. Around the allocator's call, whose own faults belong to the new block: */
void touch_before_allocation(struct thread *thread, struct origin *origin, size_t size);
void touch_after_allocation(struct thread *thread);

/* Adds a range. Unless it `is_fresh`, some of its pages may have been placed already. */
bool touch_begin_range(uint64_t start, uint64_t size, const struct origin *origin, bool is_fresh);

/* Reads every log, since the addresses may be used again, and removes the range. */
void touch_end_range(struct range *range);
