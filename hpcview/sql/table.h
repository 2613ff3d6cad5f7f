/* SPDX-License-Identifier: BSD-3-Clause */
/* table.h - describes an SQL table over a database, and makes it one of SQLite's virtual tables.
 * To add a table, list its columns, write `row_count` and `cell`, and add it to sql_tables.
 * Equality filters and joins on its columns then use an index that is built at first use. A table
 * too big to be an array supplies `next_batch`, and applies those filters itself.
 * Rows are delivered in the order that a GROUP BY needs, which spares SQLite its sort. */
#pragma once

#include <sqlite3.h>

#include "hpcview/model/profile.h"

#define SQL_MAX_COLUMNS 26 /* a plan names each by a letter */
#define SQL_MAX_TERMS 8
#define SQL_LOOKAHEAD 16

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

#define SQL_COLUMNS(array) .columns = (array), .column_count = COUNT_OF(array)

/* Of columns that are integers or text, and have no filter. */
struct sql_order {
    int count;
    struct sql_term {
        int column;
        bool is_descending;
    } terms[SQL_MAX_TERMS];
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
    struct sql_cell filters[SQL_MAX_COLUMNS]; /* by column; sql_null() where there is none */
    uint32_t filtered_metric; /* the one that a filter on the column "metric" names */
    struct sql_order order;   /* empty if any will do */
    int64_t least, most;      /* limits on the ordered column, both included */
    struct error *failure;    /* next_batch sets its text if it must end the query */
    size_t batch;             /* from 0 */
    void *rows;               /* the table's own, for `free_batch` */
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
    /* Optional: how many of the order's first terms next_batch follows, given a bit for each
     * filtered column. Each batch is then sorted by the rest, so -1 if their ties would span
     * batches. */
    int (*follows)(const struct sql_order *order, unsigned filtered);
    /* Optional: is told the next SQL_LOOKAHEAD rows of a sorted batch, to fetch them early. */
    void (*look_ahead)(const struct sql_scan *scan, const uint32_t *rows);
    bool has_exact_filters; /* no other row gets through, so that SQLite need not check again */
};

extern const struct sql_table sql_cost_table, sql_context_cost_table, sql_function_cost_table;
extern const struct sql_table sql_sample_table, sql_slice_table, sql_thread_track_table;
extern const struct sql_table sql_frame_span_table, sql_interval_cost_table;
extern const struct sql_table *const sql_tables[]; /* ends with NULL */

/* Those, and then the tables that the database stores; NULL after the last. */
const struct sql_table *sql_table_at(size_t index);

/* A column of metrics' names has this collation, under which a name equals the metric that it
 * means. */
#define SQL_METRIC_COLLATION "METRIC"

static inline bool sql_names_metrics(const struct sql_table *table, size_t column)
{
    const char *name = table->columns[column].name;
    return !strcmp(name, "metric") || (!strcmp(table->name, "metric") && !strcmp(name, "name"));
}

/* Each returns an SQLite result code. */
int sql_collation_create(sqlite3 *sql, const struct database *db);
int sql_table_create(sqlite3 *sql, const struct sql_table *table, const struct database *db);

static inline bool sql_is_filtered(const struct sql_scan *scan, int column)
{
    return scan->filters[column].type != SQLITE_NULL;
}

/* The `step`th of `count` values of the column, in the direction that the order asks for. */
static inline size_t sql_in_direction(const struct sql_scan *scan, int column, size_t step,
                                      size_t count)
{
    for (int i = 0; i < scan->order.count; i++)
        if (scan->order.terms[i].column == column && scan->order.terms[i].is_descending)
            return count - 1 - step;
    return step;
}

/* For a table with a batch for each thread, or for the one in that column's filter. False after the
 * last. */
static inline bool sql_thread_of_batch(const struct sql_scan *scan, int column, uint64_t *thread)
{
    size_t count = scan->db->threads.count;
    bool is_filtered = sql_is_filtered(scan, column);
    *thread = is_filtered ? (uint64_t)scan->filters[column].integer
                          : sql_in_direction(scan, column, scan->batch, count);
    return !(is_filtered && scan->batch) && *thread < count;
}

/* By its place among those of all threads. The count of timelines if there is no such record. */
size_t sql_thread_of_record(const struct database *db, enum timeline_kind kind, uint64_t id);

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

static inline struct sql_cell sql_metric(const struct sql_scan *scan, uint32_t metric)
{
    return sql_string(scan, scan->db->metrics.at[metric].name);
}
