/* SPDX-License-Identifier: BSD-3-Clause */
/* cost.c - the `cost` table: a row for each thread, metric and context that has a cost below it.
 * The database holds lines alone, so the other rows are summed on demand: for one thread at a time,
 * or, under a filter on the context or in its order, for one context at a time. */
#include <string.h>

#include "hpcview/sql/table.h"

enum {
    CONTEXT_ID,
    UTID,
    METRIC,
    INCLUSIVE,
    EXCLUSIVE
};

static const struct sql_column columns[] = {
    [CONTEXT_ID] = {"context_id", SQLITE_INTEGER, LOOKUP_FEW},
    [UTID] = {"utid", SQLITE_INTEGER, LOOKUP_SOME},
    [METRIC] = {"metric", SQLITE_TEXT, LOOKUP_MANY},
    [INCLUSIVE] = {"inclusive", SQLITE_FLOAT, LOOKUP_NONE},
    [EXCLUSIVE] = {"exclusive", SQLITE_FLOAT, LOOKUP_NONE},
};

struct cost_row {
    uint32_t context, thread, metric;
    uint32_t parent_row; /* while a thread is being summed */
    double inclusive;
    bool is_line;
};

typedef VEC(struct cost_row) cost_rows;

struct thread_value {
    uint32_t thread, metric;
    double value;
};

struct shared {
    uint32_t *metrics; /* in order of name */
    /* The values in order of context, made at the first lookup of a context in all threads. */
    size_t *first; /* by context, and one more */
    struct thread_value *values;
    uint32_t *row_plus_one; /* by thread; all zeros between lookups */
};

static void transpose(struct shared *out, const struct database *db)
{
    size_t *first = alloc_zeroed(db->contexts.count + 2, sizeof *first);
    for (size_t t = 0; t < db->threads.count; t++)
        for (size_t i = 0; i < db->threads.at[t].value_count; i++)
            first[db->values.at[db->threads.at[t].first_value + i].context + 2]++;
    for (size_t c = 2; c < db->contexts.count + 2; c++)
        first[c] += first[c - 1];
    out->values = alloc_zeroed(first[db->contexts.count + 1], sizeof *out->values);
    for (uint32_t t = 0; t < db->threads.count; t++)
        for (size_t i = 0; i < db->threads.at[t].value_count; i++) {
            const struct db_value *value = &db->values.at[db->threads.at[t].first_value + i];
            out->values[first[value->context + 1]++] =
                (struct thread_value){t, value->metric, value->value};
        }
    out->first = first;
    out->row_plus_one = alloc_zeroed(db->threads.count, sizeof *out->row_plus_one);
}

static void sum_context(cost_rows *rows, const struct sql_scan *scan, uint32_t context,
                        uint32_t metric)
{
    struct shared *index = scan->shared;
    if (!index->first)
        transpose(index, scan->db);
    size_t end = index->first[scan->db->contexts.at[context].end];
    for (size_t i = index->first[context]; i < end; i++) {
        const struct thread_value *value = &index->values[i];
        if (value->metric != metric)
            continue;
        if (!index->row_plus_one[value->thread]) {
            vec_push(rows, (struct cost_row){context, value->thread, metric, .inclusive = 0});
            index->row_plus_one[value->thread] = rows->count;
        }
        rows->at[index->row_plus_one[value->thread] - 1].inclusive += value->value;
    }
    for (size_t i = 0; i < rows->count; i++)
        index->row_plus_one[rows->at[i].thread] = 0;
}

static void sum_context_of_thread(cost_rows *rows, const struct database *db, struct cost_row row)
{
    size_t low = db->threads.at[row.thread].first_value;
    size_t end = low + db->threads.at[row.thread].value_count;
    for (size_t high = end; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (db->values.at[middle].context < row.context)
            low = middle + 1;
        else
            high = middle;
    }
    bool found = false;
    for (; low < end && db->values.at[low].context < db->contexts.at[row.context].end; low++)
        if (db->values.at[low].metric == row.metric) {
            row.inclusive += db->values.at[low].value;
            found = true;
        }
    if (found)
        vec_push(rows, row);
}

/* Adds rows for `row.context` and those of its ancestors that have none. As values come in
 * preorder, the ancestors that have one are on the path to the last row. */
static void add_path(cost_rows *rows, const struct database *db, struct cost_row row)
{
    const struct db_context *contexts = db->contexts.at;
    uint32_t known = rows->count ? rows->count - 1 : DATABASE_NONE;
    while (known != DATABASE_NONE && contexts[rows->at[known].context].end <= row.context)
        known = rows->at[known].parent_row;
    uint32_t stop = known == DATABASE_NONE ? known : rows->at[known].context;
    size_t first = rows->count;
    for (uint32_t c = row.context; c != stop && c != DATABASE_NONE; c = contexts[c].parent)
        vec_push(rows, row);
    for (size_t i = rows->count; i-- > first; row.context = contexts[row.context].parent) {
        rows->at[i].context = row.context;
        rows->at[i].parent_row = i > first ? i - 1 : known;
    }
}

static void sum_thread(cost_rows *rows, const struct database *db, uint32_t thread, uint32_t metric)
{
    for (size_t i = 0; i < db->threads.at[thread].value_count; i++) {
        const struct db_value *value = &db->values.at[db->threads.at[thread].first_value + i];
        if (value->metric != metric)
            continue;
        add_path(rows, db, (struct cost_row){value->context, thread, metric, .inclusive = 0});
        rows->at[rows->count - 1].inclusive += value->value;
        rows->at[rows->count - 1].is_line = true;
    }
    for (size_t i = rows->count; i--;)
        if (rows->at[i].parent_row != DATABASE_NONE)
            rows->at[rows->at[i].parent_row].inclusive += rows->at[i].inclusive;
}

/* A batch is one metric of one value of this column. */
static int batch_column(const struct sql_order *order, bool has_context, bool has_thread)
{
    if (has_context || has_thread)
        return has_context ? CONTEXT_ID : UTID;
    int term = order->count && order->terms[0].column == METRIC;
    return term < order->count && order->terms[term].column == CONTEXT_ID ? CONTEXT_ID : UTID;
}

static int follows(const struct sql_order *order, unsigned filtered)
{
    int column = batch_column(order, filtered >> CONTEXT_ID & 1, filtered >> UTID & 1), count = 0;
    unsigned open = (1u << column | 1u << METRIC) & ~filtered;
    for (; count < order->count && open >> order->terms[count].column & 1; count++)
        open &= ~(1u << order->terms[count].column);
    return count == order->count || !open ? count : -1;
}

static bool next_batch(struct sql_scan *scan, size_t *row_count)
{
    const struct database *db = scan->db;
    bool has_thread = sql_is_filtered(scan, UTID), has_metric = sql_is_filtered(scan, METRIC);
    int column = batch_column(&scan->order, sql_is_filtered(scan, CONTEXT_ID), has_thread);
    size_t metrics = has_metric ? 1 : db->metrics.count;
    size_t values = sql_is_filtered(scan, column) ? 1
                    : column == UTID              ? db->threads.count
                                                  : db->contexts.count;
    if (scan->batch >= metrics * values)
        return false;
    bool metric_leads = scan->order.count && scan->order.terms[0].column == METRIC;
    size_t metric_step = metric_leads ? scan->batch / values : scan->batch % metrics;
    size_t value_step = metric_leads ? scan->batch % values : scan->batch / metrics;

    const struct shared *shared = scan->shared;
    uint32_t metric = has_metric
                          ? scan->filtered_metric
                          : shared->metrics[sql_in_direction(scan, METRIC, metric_step, metrics)];
    uint64_t place[] = {
        [CONTEXT_ID] = scan->filters[CONTEXT_ID].integer, [UTID] = scan->filters[UTID].integer};
    place[column] += sql_in_direction(scan, column, value_step, values);
    uint64_t context = place[CONTEXT_ID], thread = place[UTID];
    if (thread >= db->threads.count || context >= db->contexts.count)
        return false;

    if (!scan->rows)
        scan->rows = alloc_zeroed(1, sizeof(cost_rows));
    cost_rows *rows = scan->rows;
    rows->count = 0;
    if (column == UTID)
        sum_thread(rows, db, thread, metric);
    else if (has_thread)
        sum_context_of_thread(rows, db, (struct cost_row){context, thread, metric, .inclusive = 0});
    else if (metric_costs(db, metric)[context])
        sum_context(rows, scan, context, metric);
    for (size_t i = 0; column == CONTEXT_ID && i < rows->count; i++)
        rows->at[i].is_line = context_scope(db, context)->kind == CONTEXT_LINE;
    *row_count = rows->count;
    return true;
}

static void free_batch(void *rows)
{
    vec_free((cost_rows *)rows);
    free(rows);
}

static const struct cost_row *current(const struct sql_scan *scan)
{
    return &((const cost_rows *)scan->rows)->at[scan->row];
}

static struct sql_cell cell(const struct sql_scan *scan, int column)
{
    const struct cost_row *row = current(scan);
    switch (column) {
    case CONTEXT_ID:
        return sql_integer(row->context);
    case UTID:
        return sql_integer(row->thread);
    case METRIC:
        return sql_metric(scan, row->metric);
    case INCLUSIVE:
        return sql_real(row->inclusive);
    default:
        return sql_real(row->is_line ? row->inclusive : 0);
    }
}

static int64_t row_id(const struct sql_scan *scan)
{
    const struct cost_row *row = current(scan);
    const struct database *db = scan->db;
    return (int64_t)((row->thread * db->metrics.count + row->metric) * db->contexts.count +
                     row->context);
}

static size_t estimate_rows(const struct sql_scan *scan)
{
    return scan->db->values.count + scan->db->contexts.count;
}

static int compare_names(const void *left, const void *right, void *database)
{
    const struct database *db = database;
    return strcmp(metric_name(db, *(const uint32_t *)left),
                  metric_name(db, *(const uint32_t *)right));
}

static void *open_table(const struct sql_table *table, const struct database *db)
{
    (void)table;
    struct shared *shared = alloc_zeroed(1, sizeof *shared);
    shared->metrics = alloc_zeroed(db->metrics.count, sizeof *shared->metrics);
    for (uint32_t i = 0; i < db->metrics.count; i++)
        shared->metrics[i] = i;
    qsort_r(shared->metrics, db->metrics.count, sizeof *shared->metrics, compare_names, (void *)db);
    return shared;
}

static void close_table(void *shared)
{
    struct shared *index = shared;
    free(index->metrics);
    free(index->first);
    free(index->values);
    free(index->row_plus_one);
    free(index);
}

const struct sql_table sql_cost_table = {
    .name = "cost",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .row_count = estimate_rows,
    .cell = cell,
    .open = open_table,
    .close = close_table,
    .next_batch = next_batch,
    .free_batch = free_batch,
    .row_id = row_id,
    .follows = follows,
    .has_exact_filters = true,
};
