/* SPDX-License-Identifier: BSD-3-Clause */
/* rows.h - each thread's queue of table rows on their way to the file.
 * Owner:   the thread adds, in its handler or between guard_enter and guard_leave; the flusher
 *          takes.
 * Signals: safe. */
#pragma once

#include <stdatomic.h>

#include "lib/measurement/writer.h"

#define ROWS_WORDS 8192

struct rows {
    _Atomic uint32_t head, tail; /* in words, which wrap */
    uint32_t discards; /* times that those waiting could not be written, and were thrown away */
    uint64_t words[ROWS_WORDS]; /* each row is its table's number, then its cells */
};

struct thread;

/* While parts start. The strings must last; lib/measurement/table.h explains `columns`. */
const struct table_spec *rows_declare(const char *name, const char *columns);

/* A text cell points to a string that lasts. A row that finds no room is dropped, and counted. */
void rows_add(struct thread *thread, const struct table_spec *table, const uint64_t *cells);

static inline uint32_t rows_waiting(const struct rows *rows)
{
    return rows->head - rows->tail;
}

static inline bool rows_want_flush(const struct rows *rows)
{
    return rows_waiting(rows) > ROWS_WORDS / 2;
}

/* For the flusher. */
void rows_write_declarations(struct measurement_writer *out);
void rows_write(struct measurement_writer *out, struct rows *rows, uint32_t thread_number,
                uint32_t head);
