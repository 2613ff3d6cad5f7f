/* SPDX-License-Identifier: BSD-3-Clause */
/* origins.h - where memory came from, how much of it is live, and who owned the peak.
 * An origin is one thread's allocating context, a large static variable, or a thread's stack.
 * Threads: any, without a lock; only its own thread adds to `allocated` and `calls`.
 * Signals: safe.
 * Holds:   the peak is exact for one thread, and within 16 KB for each other that is running. */
#pragma once

#include "hpcrun/runtime/thread.h"
#include "lib/measurement/data_format.h"

struct origin {
    _Atomic uint32_t id; /* from 1; set last */
    uint32_t kind;       /* enum origin_kind */
    _Atomic int64_t live;
    int64_t at_peak, peak_seen; /* `live` as it was when the peak was `peak_seen` */
    int64_t largest;
    uint64_t allocated, calls;
    _Atomic uint64_t unseen_pages;
    _Atomic uint32_t idle_ranges; /* large ones that have ended since one had many unseen pages */
    uint32_t thread_number, node;
    bool is_accessed;      /* a row names it */
    uint64_t frame;        /* of a static variable */
    uint64_t written_hash; /* the flusher's */
} __attribute__((aligned(128)));

void origins_start(void);
void origins_after_fork(void);

/* `thread` may be NULL for a static variable. NULL if memory is spent. */
struct origin *origin_add(enum origin_kind kind, struct thread *thread, uint32_t node,
                          uint64_t frame);
struct origin *origin_by_id(uint32_t id);

/* `thread` is the caller, inside the guard, or NULL if it is not measured. */
void origin_change(struct origin *origin, int64_t bytes, struct thread *thread);

/* Has the thread written, unless it is all there is of a slight helper, as in a wrapper script. */
void origins_want_written(struct thread *thread);

void origins_thread_end(void);
void origins_flush(void);
