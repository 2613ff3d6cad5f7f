/* SPDX-License-Identifier: BSD-3-Clause */
/* table.h - describes an SQL table over a database, and makes it one of SQLite's virtual tables.
 * To add a table, list its columns, write `row_count` and `cell`, and add it to sql_tables.
 * Equality filters and joins on its columns then use an index that is built at first use. A table
 * too big to be an array supplies `next_batch`, and applies those filters itself. */
#pragma once

#include <sqlite3.h>

#include "hpcview/model/profile.h"

#define SQL_MAX_COLUMNS 31

/* How many rows an equality filter on a column leaves, which steers SQLite's choice of joins. */
enum sql_lookup {
    LOOKUP_NONE, /* such filters are left to SQLite */
    LOOKUP_MANY,
    LOOKUP_SOME,
    LOOKUP_FEW,
    LOOKUP_ROW, /* the column is the row's number */
};

struct sql_column {
    const char *name;
    int type; /* SQLITE_INTEGER, SQLITE_FLOAT or SQLITE_TEXT; 0 if it varies */
    enum sql_lookup lookup;
};

struct sql_cell {
    int type; /* SQLITE_NULL too */
    union {
        int64_t integer;
        double real;
        const char *text; /* outlives the query */
    };
};

/* One pass over a table. */
struct sql_scan {
    const struct sql_table *table;
    const struct database *db;
    void *shared; /* the table's own, from `open` */
    size_t row;   /* in the table, or in the batch */
    /* The rest serves `next_batch`. */
    struct sql_cell filters[SQL_MAX_COLUMNS]; /* by column; SQLITE_NULL where there is none */
    int64_t least, most;                      /* limits on the ordered column, both included */
    struct error *failure; /* next_batch sets its text if it must end the query */
    size_t batch;          /* from 0 */
    void *rows;            /* the table's own, for `free_batch` */
};

struct sql_table {
    const char *name;
    const struct sql_column *columns;
    size_t column_count;
    size_t (*row_count)(const struct sql_scan *scan); /* with batches, an estimate */
    struct sql_cell (*cell)(const struct sql_scan *scan, int column);

    /* Optional: state that is made when a query first names the table. */
    void *(*open)(const struct sql_table *table, const struct database *db);
    void (*close)(void *shared);

    /* Optional, together. `next_batch` gives its count of rows, or false after the last batch. */
    bool (*next_batch)(struct sql_scan *scan, size_t *row_count);
    void (*free_batch)(void *rows);
    int64_t (*row_id)(const struct sql_scan *scan); /* the same in every scan */
    const struct sql_column *ordered; /* optional: a column whose limits next_batch applies */
};

extern const struct sql_table sql_cost_table;
extern const struct sql_table sql_sample_table, sql_slice_table, sql_thread_track_table;
extern const struct sql_table sql_interval_cost_table;
extern const struct sql_table *const sql_tables[]; /* ends with NULL */

/* Those, and then the tables that the database stores; NULL after the last. */
const struct sql_table *sql_table_at(size_t index);

/* Returns an SQLite result code. */
int sql_table_create(sqlite3 *sql, const struct sql_table *table, const struct database *db);

/* For a table with a batch for each thread, or for the one in that column's filter. False after the
 * last. */
static inline bool sql_thread_of_batch(const struct sql_scan *scan, int column, uint64_t *thread)
{
    bool is_filtered = scan->filters[column].type != SQLITE_NULL;
    *thread = is_filtered ? (uint64_t)scan->filters[column].integer : scan->batch;
    return !(is_filtered && scan->batch) && *thread < scan->db->threads.count;
}

static inline struct sql_cell sql_null(void)
{
    return (struct sql_cell){.type = SQLITE_NULL};
}

static inline struct sql_cell sql_integer(int64_t value)
{
    return (struct sql_cell){.type = SQLITE_INTEGER, .integer = value};
}

/* NULL if the value is the one that stands for "unknown". */
static inline struct sql_cell sql_integer_unless(int64_t value, int64_t unknown)
{
    return value == unknown ? sql_null() : sql_integer(value);
}

static inline struct sql_cell sql_real(double value)
{
    return (struct sql_cell){.type = SQLITE_FLOAT, .real = value};
}

static inline struct sql_cell sql_text(const char *text)
{
    return (struct sql_cell){.type = SQLITE_TEXT, .text = text};
}

/* One of the database's strings; NULL for the empty one. */
static inline struct sql_cell sql_string(const struct sql_scan *scan, uint32_t offset)
{
    return offset ? sql_text(database_text(scan->db, offset)) : sql_null();
}
