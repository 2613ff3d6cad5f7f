/* SPDX-License-Identifier: BSD-3-Clause */
/* draft.h - a database that grows in memory. All zeros is an empty one. Not thread-safe. */
#pragma once

#include "lib/base/strtab.h"
#include "lib/database/tables.h"
#include "lib/database/timeline.h"

/* X(type, field) for each array of `struct database` but the strings. */
#define DRAFT_ARRAYS(X)                                                                            \
    X(struct db_metric, metrics)                                                                   \
    X(struct db_scope, scopes)                                                                     \
    X(struct db_context, contexts)                                                                 \
    X(struct db_process, processes)                                                                \
    X(struct db_thread, threads)                                                                   \
    X(struct db_value, values)                                                                     \
    X(struct db_quality, quality)                                                                  \
    X(struct db_source, sources)                                                                   \
    X(struct db_table, tables)                                                                     \
    X(union db_cell, cells)                                                                        \
    X(struct db_timeline, timelines)                                                               \
    X(double, inclusive)

struct draft {
    uint32_t title, run_id, world_size;
    uint64_t input_bytes;
    struct strtab strings;
#define DRAFT_FIELD(type, field) VEC(type) field;
    DRAFT_ARRAYS(DRAFT_FIELD)
#undef DRAFT_FIELD
    VEC(struct db_sample) samples;
};

static inline uint32_t draft_text(struct draft *draft, const char *text)
{
    return strtab_add(&draft->strings, text);
}

uint32_t draft_format(struct draft *draft, const char *format, ...) PRINTF_LIKE(2);

/* Lists a table whose cells are kept elsewhere. */
void draft_list_table(struct draft *draft, enum table_id id, size_t first_cell, size_t cell_count);

/* Adds all of a table at once: `count` cells, row by row. */
void draft_add_table(struct draft *draft, enum table_id id, const union db_cell *cells,
                     size_t count);

/* Valid until the draft next grows. */
struct database draft_as_database(const struct draft *draft);

void draft_free(struct draft *draft);
