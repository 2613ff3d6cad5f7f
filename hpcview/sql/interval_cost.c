/* SPDX-License-Identifier: BSD-3-Clause */
/* interval_cost.c - the table of costs by named interval. A batch is one thread's. */
#include "hpcview/model/intervals.h"
#include "hpcview/sql/table.h"

enum {
    NAME,
    UTID,
    METRIC,
    VALUE
};

static const struct sql_column columns[] = {
    [NAME] = {"name", SQLITE_TEXT, LOOKUP_NONE},
    [UTID] = {"utid", SQLITE_INTEGER, LOOKUP_SOME},
    [METRIC] = {"metric", SQLITE_TEXT, LOOKUP_NONE},
    [VALUE] = {"value", SQLITE_FLOAT, LOOKUP_NONE},
};

struct batch {
    uint64_t thread;
    struct interval_costs costs;
};

static void free_batch(void *rows)
{
    interval_costs_free(&((struct batch *)rows)->costs);
    free(rows);
}

static bool next_batch(struct sql_scan *scan, size_t *row_count)
{
    uint64_t thread;
    if (!sql_thread_of_batch(scan, UTID, &thread))
        return false;
    if (scan->rows)
        free_batch(scan->rows);
    struct batch *batch = scan->rows = alloc_zeroed(1, sizeof *batch);
    batch->thread = thread;
    if (interval_costs_add(&batch->costs, scan->db, thread, scan->failure) < 0)
        return false;
    *row_count = batch->costs.values.count;
    return true;
}

static struct sql_cell cell(const struct sql_scan *scan, int column)
{
    const struct batch *batch = scan->rows;
    const struct interval_key *key = &batch->costs.keys.at[scan->row];
    return (struct sql_cell[COUNT_OF(columns)]){
        sql_string(scan, key->name),
        sql_integer((int64_t)batch->thread),
        sql_metric(scan, key->metric),
        sql_real(batch->costs.values.at[scan->row]),
    }[column];
}

static int64_t row_id(const struct sql_scan *scan)
{
    return (int64_t)(((const struct batch *)scan->rows)->thread << 32 | scan->row);
}

/* What it costs to make, which keeps it out of a join's inner loop. */
static size_t estimate_rows(const struct sql_scan *scan)
{
    return database_record_count(scan->db, TIMELINE_SAMPLES);
}

const struct sql_table sql_interval_cost_table = {"interval_cost",
                                                  columns,
                                                  COUNT_OF(columns),
                                                  estimate_rows,
                                                  cell,
                                                  .next_batch = next_batch,
                                                  .free_batch = free_batch,
                                                  .row_id = row_id};
