/* SPDX-License-Identifier: BSD-3-Clause */
/* flush.h - appends what the threads have published to the process's file.
 * Threads: there is no thread for this; whichever finds a flush due does it for all.
 * Signals: safe, with signals blocked. */
#pragma once

#include "hpcrun/runtime/thread.h"

extern _Atomic uint64_t flush_due_ns;

static inline bool flush_is_due(uint64_t now_ns)
{
    return now_ns >= atomic_load_explicit(&flush_due_ns, memory_order_relaxed);
}

/* Does nothing if another thread is flushing. */
void flush_periodic(void);

/* Writes out the calling thread, to make room for its rows. */
void flush_own_rows(struct thread *thread, uint64_t patience_ns);

/* For a part's flush functions. A module must be written before a row that names it. */
void flush_write_row(const struct table_spec *table, uint32_t thread_number, const uint64_t *cells);
void flush_write_module(uint32_t id);

/* Writes out the calling thread, whose sampling has stopped, and clears its `running`. */
void flush_thread_end(struct thread *thread);

/* The last flush, after which no other is made. A process with nothing to show leaves no file,
 * unless `keep_empty`. */
void flush_end(enum process_state state, int code, bool keep_empty);

/* Lets flushes be made again. The next will withdraw what flush_end said. */
void flush_allow_more(void);

/* The same, and flushes now. */
void flush_reopen(bool keep_empty);

void flush_after_fork(void);
