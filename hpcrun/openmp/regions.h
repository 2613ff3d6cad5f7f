/* SPDX-License-Identifier: BSD-3-Clause */
/* regions.h - follows a thread through regions and waits, whichever runtime reports them.
 * Threads: `thread` is the caller's own, but in regions_describe.
 * Cost:    a reading of the tick counter at each event, and a call path once in a quantum. */
#pragma once

#include "hpcrun/openmp/part.h"

/* The caller says where the region is, by its `registers` or `node`, and then opens it. NULL past
 * the greatest depth; region_close must follow even so. */
static inline struct region *region_next(struct thread *thread)
{
    uint32_t depth = thread->openmp.now.depth;
    return depth < MAX_REGION_DEPTH ? &thread->openmp.regions[depth] : NULL;
}

void region_open(struct thread *thread);
void region_close(struct thread *thread);

/* A worker begins the region's body. It has waited since it ended the last. */
void region_join(struct thread *thread, struct region *region);

static inline void wait_begin(struct thread *thread, enum wait_kind kind)
{
    thread->openmp.now.wait_since = arch_ticks();
    thread->openmp.now.wait = kind;
}

/* Returns what the thread was waiting for, if anything. */
enum wait_kind wait_end(struct thread *thread);

void regions_thread_end(struct thread *thread);

/* Fills in a row of OPENMP_TABLE; false if the thread has had no part in any region. */
bool regions_describe(const struct thread *thread, uint64_t *row);
