/* SPDX-License-Identifier: BSD-3-Clause */
/* context_cost.c - the `context_cost` table: `cost` summed over threads, which the database already
 * holds. A batch is all of it, or one context's part. */
#include "hpcview/sql/table.h"

enum {
    CONTEXT_ID,
    METRIC,
    INCLUSIVE,
    EXCLUSIVE
};

static const struct sql_column columns[] = {
    [CONTEXT_ID] = {"context_id", SQLITE_INTEGER, LOOKUP_FEW},
    [METRIC] = {"metric", SQLITE_TEXT, LOOKUP_MANY},
    [INCLUSIVE] = {"inclusive", SQLITE_FLOAT, LOOKUP_NONE},
    [EXCLUSIVE] = {"exclusive", SQLITE_FLOAT, LOOKUP_NONE},
};

struct place {
    uint32_t context, metric;
};

typedef VEC(struct place) place_list;

static size_t id_of(const struct database *db, struct place place)
{
    return place.metric * db->contexts.count + place.context;
}

static bool next_batch(struct sql_scan *scan, size_t *row_count)
{
    const struct database *db = scan->db;
    uint64_t first = scan->filters[CONTEXT_ID].integer;
    if (scan->batch || first >= db->contexts.count)
        return false;
    uint64_t end = sql_is_filtered(scan, CONTEXT_ID) ? first + 1 : db->contexts.count;
    if (!scan->rows)
        scan->rows = alloc_zeroed(1, sizeof(place_list));
    place_list *places = scan->rows;
    places->count = 0;
    for (struct place place = {0}; place.metric < db->metrics.count; place.metric++) {
        if (sql_is_filtered(scan, METRIC) && place.metric != scan->filtered_metric)
            continue;
        for (place.context = (uint32_t)first; place.context < end; place.context++)
            if (db->inclusive.at[id_of(db, place)])
                vec_push(places, place);
    }
    *row_count = places->count;
    return true;
}

static void free_batch(void *rows)
{
    vec_free((place_list *)rows);
    free(rows);
}

static int64_t row_id(const struct sql_scan *scan)
{
    return (int64_t)id_of(scan->db, ((const place_list *)scan->rows)->at[scan->row]);
}

static struct sql_cell cell(const struct sql_scan *scan, int column)
{
    struct place place = ((const place_list *)scan->rows)->at[scan->row];
    if (column == CONTEXT_ID)
        return sql_integer(place.context);
    if (column == METRIC)
        return sql_metric(scan, place.metric);
    bool has_cost =
        column == INCLUSIVE || context_scope(scan->db, place.context)->kind == CONTEXT_LINE;
    return sql_real(has_cost ? scan->db->inclusive.at[id_of(scan->db, place)] : 0);
}

static size_t estimate_rows(const struct sql_scan *scan)
{
    return scan->db->inclusive.count;
}

static int follows(const struct sql_order *order, unsigned filtered)
{
    (void)order, (void)filtered;
    return 0;
}

const struct sql_table sql_context_cost_table = {
    "context_cost",   SQL_COLUMNS(columns),     .row_count = estimate_rows,
    .cell = cell,     .next_batch = next_batch, .free_batch = free_batch,
    .row_id = row_id, .follows = follows,       .has_exact_filters = true};
