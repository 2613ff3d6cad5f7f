/* SPDX-License-Identifier: BSD-3-Clause */
/* function_cost.c - the `function_cost` table: by metric, and the largest exclusive cost first.
 * Unlike the report's hot functions, it keeps the waiting in OpenMP, so that it sums to the total.
 */
#include "hpcview/sql/table.h"

static const struct sql_column columns[] = {
    {"name", SQLITE_TEXT, LOOKUP_FEW},        {"module", SQLITE_TEXT, LOOKUP_MANY},
    {"metric", SQLITE_TEXT, LOOKUP_MANY},     {"inclusive", SQLITE_FLOAT, LOOKUP_NONE},
    {"exclusive", SQLITE_FLOAT, LOOKUP_NONE}, {"file", SQLITE_TEXT, LOOKUP_SOME},
    {"line", SQLITE_INTEGER, LOOKUP_NONE},
};

struct function_row {
    uint32_t source, metric;
    struct tally cost;
};

typedef VEC(struct function_row) function_rows;

struct open_frame {
    uint32_t source, end;
};

static int compare_rows(const void *left, const void *right)
{
    const struct function_row *a = left, *b = right;
    return COMPARE(a->metric, b->metric)
               ?: COMPARE(b->cost.self, a->cost.self)
                      ?: COMPARE(b->cost.inclusive, a->cost.inclusive)
                             ?: COMPARE(a->source, b->source);
}

/* Most metrics have a cost in a small part of the tree, so the rest is skipped. */
static void add_metric(function_rows *rows, const struct profile *profile)
{
    const struct database *db = profile->db;
    struct tally *costs = alloc_zeroed(db->scopes.count, sizeof *costs);
    VEC(struct open_frame) open = {0};
    vec_push(&open, (struct open_frame){.end = DATABASE_NONE});
    for (uint32_t context = 0; context < db->contexts.count; context++) {
        uint32_t end = db->contexts.at[context].end;
        while (open.at[open.count - 1].end <= context)
            open.count--;
        if (!profile->inclusive[context]) {
            context = end - 1;
        } else if (end == context + 1) { /* only a line has a cost of its own */
            costs[open.at[open.count - 1].source].self += profile->inclusive[context];
        } else if (context_is_frame(db, context)) {
            vec_push(&open, (struct open_frame){profile_source(profile, context), end});
            tally_add(&costs[profile_source(profile, context)], profile, context, 0);
        }
    }
    vec_free(&open);
    for (uint32_t source = 0; source < db->scopes.count; source++)
        if (costs[source].inclusive)
            vec_push(rows, (struct function_row){source, profile->metric, costs[source]});
    free(costs);
}

static void *open_table(const struct sql_table *table, const struct database *db)
{
    (void)table;
    function_rows *rows = alloc_zeroed(1, sizeof *rows);
    if (!db->metrics.count || !db->contexts.count)
        return rows;
    struct profile profile = {db,
                              .source = profile_find_sources(db)}; /* with no array by context */
    for (; profile.metric < db->metrics.count; profile.metric++) {
        profile.inclusive = metric_costs(db, profile.metric);
        add_metric(rows, &profile);
    }
    profile_free(&profile);
    vec_sort(rows, compare_rows);
    return rows;
}

static void close_table(void *shared)
{
    vec_free((function_rows *)shared);
    free(shared);
}

static size_t count_rows(const struct sql_scan *scan)
{
    return ((const function_rows *)scan->shared)->count;
}

static struct sql_cell cell(const struct sql_scan *scan, int column)
{
    const struct function_row *row = &((const function_rows *)scan->shared)->at[scan->row];
    const struct db_scope *scope = &scan->db->scopes.at[row->source];
    return (struct sql_cell[COUNT_OF(columns)]){
        sql_string(scan, scope->name),      sql_string(scan, scope->module),
        sql_metric(scan, row->metric),      sql_real(row->cost.inclusive),
        sql_real(row->cost.self),           sql_string(scan, scope->file),
        sql_integer_unless(scope->line, 0),
    }[column];
}

const struct sql_table sql_function_cost_table = {"function_cost",         SQL_COLUMNS(columns),
                                                  .row_count = count_rows, .cell = cell,
                                                  .open = open_table,      .close = close_table};
