/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/data/model.h"

#include <math.h>
#include <string.h>

#include "lib/base/intern.h"
#include "lib/base/text.h"

static double number_at(struct table_rows rows, size_t row, size_t column)
{
    int64_t value = table_cell(rows, row, column).integer;
    return value > 0 ? (double)value : 0;
}

/* DATABASE_NONE if it is null, or not below `count`. */
static uint32_t index_at(struct table_rows rows, size_t row, size_t column, size_t count)
{
    uint64_t value = (uint64_t)table_cell(rows, row, column).integer;
    return value < count ? (uint32_t)value : DATABASE_NONE;
}

static const char *text_at(const struct database *db, struct table_rows rows, size_t row,
                           size_t column)
{
    uint32_t offset = index_at(rows, row, column, db->strings.count);
    return offset == DATABASE_NONE ? "" : database_text(db, offset);
}

static void load_facts(struct data *data)
{
    struct table_rows rows = database_table(data->db, TABLE_DATA_PROCESS);
    data->is_measured = data->is_exact = rows.count;
    for (size_t i = 0; i < rows.count; i++) {
        data->is_exact &= number_at(rows, i, DATA_FACT_EXACT) != 0;
        data->page_size = fmax(data->page_size, number_at(rows, i, DATA_FACT_PAGE_SIZE));
        data->numa_nodes = fmax(data->numa_nodes, number_at(rows, i, DATA_FACT_NUMA_NODES));
        data->lost_faults += number_at(rows, i, DATA_FACT_LOST_FAULTS);
        data->untracked_blocks += number_at(rows, i, DATA_FACT_UNTRACKED);
    }
}

static void load_objects(struct data *data)
{
    const struct database *db = data->db;
    struct table_rows rows = database_table(db, TABLE_DATA_OBJECT);
    for (size_t i = 0; i < rows.count; i++) {
        struct data_object object = {
            .id = (uint32_t)i,
            .context = index_at(rows, i, DATA_OBJECT_CONTEXT, db->contexts.count),
            .site = DATABASE_NONE,
            .kind = text_at(db, rows, i, DATA_OBJECT_KIND),
            .name = text_at(db, rows, i, DATA_OBJECT_NAME),
            .bytes = number_at(rows, i, DATA_OBJECT_BYTES),
            .allocated = number_at(rows, i, DATA_OBJECT_ALLOCATED),
            .calls = number_at(rows, i, DATA_OBJECT_CALLS),
            .leaked = number_at(rows, i, DATA_OBJECT_LEAKED),
            .peak_live = number_at(rows, i, DATA_OBJECT_PEAK_LIVE),
            .pages = number_at(rows, i, DATA_OBJECT_PAGES),
            .unseen = number_at(rows, i, DATA_OBJECT_UNSEEN),
        };
        if (object.context == DATABASE_NONE)
            break;
        data->all.allocated += object.allocated;
        data->all.calls += object.calls;
        data->all.leaked += object.leaked;
        data->all.peak_live += object.peak_live;
        data->all.unseen += object.unseen;
        vec_push(&data->objects, object);
    }
}

static void add_use(struct data *data, struct table_rows rows, struct data_use use)
{
    const char *distance = text_at(data->db, rows, use.row, DATA_COST_DISTANCE);
    use.cost.local = strcmp(distance, "local") ? 0 : use.cost.value;
    use.cost.remote = strcmp(distance, "remote") ? 0 : use.cost.value;
    vec_push(&data->uses, use);
    if (use.object == DATABASE_NONE)
        return;
    data_cost_add(&data->objects.at[use.object].cost, use.cost);
    data->attributed += use.cost.value;
    data->estimated += number_at(rows, use.row, DATA_COST_ESTIMATED) ? use.cost.value : 0;
}

static void load_costs(struct data *data)
{
    const struct database *db = data->db;
    struct table_rows rows = database_table(db, TABLE_DATA_COST);
    double *peaks = alloc_zeroed(db->processes.count, sizeof *peaks);
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t metric = index_at(rows, i, DATA_COST_METRIC, db->metrics.count);
        struct data_use use = {
            .object = index_at(rows, i, DATA_COST_OBJECT, data->objects.count),
            .context = index_at(rows, i, DATA_COST_CONTEXT, db->contexts.count),
            .thread = index_at(rows, i, DATA_COST_THREAD, db->threads.count),
            .cost.value = table_cell(rows, i, DATA_COST_VALUE).real,
            .row = i,
        };
        if (metric == DATABASE_NONE || use.context == DATABASE_NONE || use.thread == DATABASE_NONE)
            continue;
        const char *name = database_text(db, db->metrics.at[metric].name);
        if (metric == data->profile->metric)
            add_use(data, rows, use);
        if (!strcmp(name, "first_touch"))
            vec_push(&data->touches, use);
        if (!strcmp(name, "allocated") && use.object != DATABASE_NONE)
            data->objects.at[use.object].site = use.context;
        if (!strcmp(name, "peak_live"))
            peaks[db->threads.at[use.thread].process] += use.cost.value;
    }
    for (size_t i = 0; i < db->processes.count; i++)
        data->largest_peak = fmax(data->largest_peak, peaks[i]);
    free(peaks);
}

void data_load(struct data *out, const struct profile *profile)
{
    *out = (struct data){.profile = profile, .db = profile->db};
    load_facts(out);
    load_objects(out);
    load_costs(out);
}

void data_free(struct data *data)
{
    vec_free(&data->objects);
    vec_free(&data->uses);
    vec_free(&data->touches);
}

uint32_t data_loop_of(const struct profile *profile, uint32_t context)
{
    const struct database *db = profile->db;
    for (uint32_t at = context;; at = db->contexts.at[at].parent) {
        uint32_t kind = context_scope(db, at)->kind;
        if (kind == CONTEXT_LOOP)
            return at;
        if (kind == CONTEXT_FUNCTION)
            return profile->frame[context];
    }
}

static int compare_costs(const void *left, const void *right)
{
    const struct data_use *a = left, *b = right;
    return COMPARE(b->cost.value, a->cost.value) ?: COMPARE(a->row, b->row);
}

data_uses data_group(const struct data *data, const data_uses *uses, enum data_grouping grouping,
                     bool (*wanted)(const struct data *, const struct data_use *, uint32_t),
                     uint32_t argument)
{
    INTERNED(uint32_t) keys = {0};
    data_uses sums = {0};
    for (size_t i = 0; i < uses->count; i++) {
        struct data_use use = uses->at[i];
        if (wanted && !wanted(data, &use, argument))
            continue;
        if (grouping == BY_LOOP || grouping == BY_PATH)
            use.context = data_loop_of(data->profile, use.context);
        if (grouping == BY_FUNCTION)
            use.context = data->profile->frame[use.context];
        uint32_t at =
            intern(&keys, grouping == BY_OBJECT   ? use.object
                          : grouping == BY_THREAD ? use.thread
                          : grouping == BY_PATH   ? use.context
                                                  : profile_source(data->profile, use.context));
        if (at < sums.count)
            data_cost_add(&sums.at[at].cost, use.cost);
        else
            vec_push(&sums, use);
    }
    intern_free(&keys);
    vec_sort(&sums, compare_costs);
    return sums;
}

bool data_is_of_object(const struct data *data, const struct data_use *use, uint32_t object)
{
    (void)data;
    return use->object == object;
}

bool data_is_in_loop(const struct data *data, const struct data_use *use, uint32_t loop)
{
    const struct profile *profile = data->profile;
    return profile_source(profile, data_loop_of(profile, use->context)) ==
           profile_source(profile, loop);
}

bool data_metric_is_counted(const struct profile *profile)
{
    const struct db_metric *metric = &profile->db->metrics.at[profile->metric];
    const char *unit = database_text(profile->db, metric->unit);
    return text_starts_with(database_text(profile->db, metric->name), "io_") ||
           !strcmp(unit, "bytes") || !strcmp(unit, "pages") ||
           !strcmp(database_text(profile->db, metric->name), "allocations");
}

double data_importance(const struct data *data, const struct data_object *object)
{
    double cost = data->profile->total ? object->cost.value / data->profile->total : 0;
    if (data_metric_is_counted(data->profile))
        return cost;
    double peak = data->all.peak_live ? data->all.peak_live : 1;
    double leak = data->is_exact && data->all.leaked ? object->leaked / data->all.leaked : 0;
    return 2 * cost + object->peak_live / peak + leak / 4;
}

static int compare_importance(const void *left, const void *right, void *data)
{
    const struct data_object *a = left, *b = right;
    return COMPARE(data_importance(data, b), data_importance(data, a)) ?: COMPARE(a->id, b->id);
}

struct data_object *data_rank_objects(const struct data *data)
{
    struct data_object *ranked = alloc_zeroed(data->objects.count, sizeof *ranked);
    for (size_t i = 0; i < data->objects.count; i++)
        ranked[i] = data->objects.at[i];
    qsort_r(ranked, data->objects.count, sizeof *ranked, compare_importance, (void *)data);
    return ranked;
}

struct touch_map data_touch_map(const struct data *data, uint32_t object, uint32_t toucher)
{
    const struct database *db = data->db;
    struct table_rows rows = database_table(db, TABLE_DATA_TOUCH);
    struct touch_map map = {0};
    double all[TOUCH_PARTS] = {0};
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t thread = index_at(rows, i, DATA_TOUCH_THREAD, db->threads.count);
        if (table_cell(rows, i, DATA_TOUCH_OBJECT).integer != object || thread == DATABASE_NONE ||
            db->threads.at[thread].process != db->threads.at[toucher].process)
            continue;
        uint32_t part = index_at(rows, i, DATA_TOUCH_PART, TOUCH_PARTS);
        uint32_t node = index_at(rows, i, DATA_TOUCH_NODE, 64);
        map.nodes |= thread == toucher && node != DATABASE_NONE ? 1ull << node : 0;
        if (part != DATABASE_NONE) {
            all[part] += number_at(rows, i, DATA_TOUCH_PAGES);
            map.shares[part] += thread == toucher ? number_at(rows, i, DATA_TOUCH_PAGES) : 0;
        }
    }
    for (size_t part = 0; part < TOUCH_PARTS; part++)
        map.shares[part] /= all[part] ?: 1;
    return map;
}
