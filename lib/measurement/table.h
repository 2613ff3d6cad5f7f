/* SPDX-License-Identifier: BSD-3-Clause */
/* table.h - rows of numbers and text, for all that a process measures besides its trees.
 * Tables describe themselves, so a new one needs no change to the format or its reader. */
#pragma once

#include "lib/base/strtab.h"

#define TABLE_MAX_COLUMNS 24
#define MEASUREMENT_MAX_TABLES 64

/* A table's columns are declared as "name:kind name:kind ...", with these letters. */
enum column_kind {
    COLUMN_UNSIGNED = 'u',
    COLUMN_SIGNED = 'i',
    COLUMN_DELTA =
        'd',           /* close to that of the row before, as a time is; stored as the difference */
    COLUMN_TEXT = 't', /* written from a pointer to a string; read as an offset into `texts` */
    /* These are read as an index into the measurement's nodes or modules, or MEASUREMENT_NONE. */
    COLUMN_NODE = 'n',       /* in the tree of the row's thread, or 0 */
    COLUMN_OTHER_NODE = 'o', /* in any thread's tree: its number << 32 | the node */
    COLUMN_MODULE = 'm',     /* a module's id, or 0 */
};

struct measurement_table {
    char *name;
    uint32_t column_count;
    char *column_names[TABLE_MAX_COLUMNS];
    char kinds[TABLE_MAX_COLUMNS];
    /* For each row, an index into the measurement's threads. One thread's rows are in order. */
    VEC(uint32_t) threads;
    VEC(uint64_t) cells; /* row by row */
    struct strtab texts;
};

struct row_range {
    size_t first, end;
};

typedef VEC(struct row_range) row_ranges;

/* The row at `first`, with those that follow it from the same thread. */
static inline struct row_range table_run_of_rows(const struct measurement_table *table,
                                                 size_t first)
{
    size_t end = first + 1;
    while (end < table->threads.count && table->threads.at[end] == table->threads.at[first])
        end++;
    return (struct row_range){first, end};
}

struct measurement;

/* NULL unless the process wrote this table, with these columns first; it may have gained others. */
const struct measurement_table *measurement_find_table(const struct measurement *measurement,
                                                       const char *name, const char *columns);

static inline const uint64_t *measurement_row(const struct measurement_table *table, size_t row)
{
    return table->cells.at + row * table->column_count;
}
