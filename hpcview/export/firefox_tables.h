/* SPDX-License-Identifier: BSD-3-Clause */
/* firefox_tables.h - the tables that the threads of a Firefox profile share: stacks, frames,
 * functions, files, modules and strings. A table is an object with an array for each column. */
#pragma once

#include "hpcview/export/paths.h"
#include "hpcview/export/stream.h"

#define BEGIN_TABLE(out, name, length)                                                             \
    fprintf(out, "\"" name "\":{\"length\":%zu", (size_t)(length))
#define COLUMN(out, ...)                                                                           \
    do {                                                                                           \
        fputc(',', out);                                                                           \
        STREAM_ARRAY(out, __VA_ARGS__);                                                            \
    } while (0)

enum category {
    CATEGORY_OTHER,
    CATEGORY_PROGRAM,
    CATEGORY_MPI,
    CATEGORY_KERNEL,
    CATEGORY_INTERVAL
};

struct firefox_tables {
    FILE *out;
    const struct database *db;
    const struct paths *paths;
    INTERNED(uint32_t) strings, files; /* the database's */
};

/* Writes the index of one of the database's strings. */
void firefox_write_string(struct firefox_tables *tables, uint32_t offset);

/* Writes the fields `libs` and `shared`, after a comma and after all strings. */
void firefox_write_tables(struct firefox_tables *tables);
void firefox_tables_free(struct firefox_tables *tables);

json_t *firefox_categories(void);
