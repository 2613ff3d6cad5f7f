/* SPDX-License-Identifier: BSD-3-Clause */
/* sample.c - the `sample` table, read where it is mapped. A batch is one thread's samples; under a
 * filter on the context, or for an order that does not begin with the thread, it is all of them.
 * Words: an id is a sample's place among those of all threads. */
#include <string.h>

#include "hpcview/sql/buckets.h"
#include "lib/database/timeline.h"

enum {
    TS,
    UTID,
    CPU,
    CONTEXT_ID,
    METRIC,
    VALUE,
    IN_KERNEL
};

static const struct sql_column columns[] = {
    [TS] = {"ts", SQLITE_INTEGER, LOOKUP_NONE},
    [UTID] = {"utid", SQLITE_INTEGER, LOOKUP_SOME},
    [CPU] = {"cpu", SQLITE_INTEGER, LOOKUP_NONE},
    [CONTEXT_ID] = {"context_id", SQLITE_INTEGER, LOOKUP_FEW},
    [METRIC] = {"metric", SQLITE_TEXT, LOOKUP_MANY},
    [VALUE] = {"value", SQLITE_FLOAT, LOOKUP_NONE},
    [IN_KERNEL] = {"in_kernel", SQLITE_INTEGER, LOOKUP_NONE},
};

/* One lookup of a context is quicker without the index. */
struct shared {
    size_t context_lookups;
    struct buckets by_context;
};

struct batch {
    bool is_listed;
    VEC(uint32_t) ids; /* if it is; else they count up from `first_id` */
    uint64_t first_id;
    size_t thread; /* of the row that was last asked for it */
};

static const struct db_sample *all_samples(const struct database *db)
{
    return db->timeline_records[TIMELINE_SAMPLES];
}

static bool passes(const struct sql_scan *scan, const struct db_sample *sample)
{
    return (!sql_is_filtered(scan, CONTEXT_ID) ||
            sample->context == scan->filters[CONTEXT_ID].integer) &&
           (!sql_is_filtered(scan, METRIC) || sample->metric == scan->filtered_metric);
}

/* Returns how many rows the batch then has. */
static size_t add_thread(struct batch *batch, const struct sql_scan *scan, size_t thread)
{
    db_samples samples;
    if (database_samples(&samples, scan->db, thread, scan->failure) < 0)
        return 0;
    samples = samples_between(samples, scan->least < 0 ? 0 : scan->least, (uint64_t)scan->most + 1);
    batch->first_id = samples.count ? (uint64_t)(samples.at - all_samples(scan->db)) : 0;
    if (!batch->is_listed)
        return samples.count;
    vec_reserve(&batch->ids, batch->ids.count + samples.count);
    for (size_t i = 0; i < samples.count; i++)
        if (passes(scan, &samples.at[i]))
            batch->ids.at[batch->ids.count++] = (uint32_t)(batch->first_id + i);
    return batch->ids.count;
}

static void index_contexts(struct shared *shared, const struct database *db, struct error *err)
{
    size_t count = database_record_count(db, TIMELINE_SAMPLES), filled = 0;
    uint32_t *contexts = alloc_zeroed(count, sizeof *contexts);
    int rc = 0;
    for (size_t thread = 0; rc == 0 && thread < db->threads.count; thread++) {
        db_samples samples;
        rc = database_samples(&samples, db, thread, err);
        for (size_t i = 0; i < samples.count; i++)
            contexts[filled++] = samples.at[i].context;
    }
    if (rc == 0)
        shared->by_context = buckets_fill(contexts, db->contexts.count, NULL, count);
    free(contexts);
}

static const uint32_t *first_from(const uint32_t *ids, const uint32_t *end, uint64_t id)
{
    while (ids < end) {
        const uint32_t *middle = ids + (end - ids) / 2;
        if (*middle < id)
            ids = middle + 1;
        else
            end = middle;
    }
    return ids;
}

static size_t add_context(struct batch *batch, const struct sql_scan *scan)
{
    const struct database *db = scan->db;
    struct shared *shared = scan->shared;
    uint64_t context = scan->filters[CONTEXT_ID].integer, thread = scan->filters[UTID].integer;
    if (context >= db->contexts.count || thread >= db->timelines.count)
        return 0;
    if (!shared->by_context.first)
        index_contexts(shared, db, scan->failure);
    if (!shared->by_context.first)
        return 0;
    const uint32_t *id = shared->by_context.rows + shared->by_context.first[context];
    const uint32_t *end = shared->by_context.rows + shared->by_context.first[context + 1];
    if (sql_is_filtered(scan, UTID)) {
        const struct db_extent *extent = &db->timelines.at[thread].extents[TIMELINE_SAMPLES];
        id = first_from(id, end, extent->first);
        end = first_from(id, end, extent->first + extent->count);
    }
    for (; id < end; id++) {
        const struct db_sample *sample = &all_samples(db)[*id];
        if (passes(scan, sample) && (int64_t)sample->time_ns >= scan->least &&
            (int64_t)sample->time_ns <= scan->most)
            vec_push(&batch->ids, *id);
    }
    return batch->ids.count;
}

static size_t add_threads(struct batch *batch, struct sql_scan scan)
{
    size_t count = 0;
    for (uint64_t thread; !*scan.failure->text && sql_thread_of_batch(&scan, UTID, &thread);
         scan.batch++)
        count = add_thread(batch, &scan, thread);
    return count;
}

static bool is_by_thread(const struct sql_order *order, bool has_thread, bool has_context)
{
    return !has_context && (has_thread || !order->count || order->terms[0].column == UTID);
}

static int follows(const struct sql_order *order, unsigned filtered)
{
    if (!is_by_thread(order, filtered >> UTID & 1, filtered >> CONTEXT_ID & 1))
        return 0;
    int count = order->terms[0].column == UTID;
    struct sql_term last = order->terms[order->count - 1];
    return count + (count + 1 == order->count && last.column == TS && !last.is_descending);
}

static bool next_batch(struct sql_scan *scan, size_t *row_count)
{
    if (database_record_count(scan->db, TIMELINE_SAMPLES) > INT32_MAX)
        error_set(scan->failure, "the table `sample` cannot hold more than 2 billion rows");
    if (scan->most < 0 || *scan->failure->text)
        return false;
    if (!scan->rows)
        scan->rows = alloc_zeroed(1, sizeof(struct batch));
    struct batch *batch = scan->rows;
    bool has_context = sql_is_filtered(scan, CONTEXT_ID);
    bool by_thread = is_by_thread(&scan->order, sql_is_filtered(scan, UTID), has_context);
    uint64_t thread = 0;
    if (by_thread ? !sql_thread_of_batch(scan, UTID, &thread) : scan->batch > 0)
        return false;
    batch->ids.count = 0;
    batch->is_listed = !by_thread || sql_is_filtered(scan, METRIC);
    if (by_thread)
        *row_count = add_thread(batch, scan, thread);
    else if (has_context && ((struct shared *)scan->shared)->context_lookups++)
        *row_count = add_context(batch, scan);
    else
        *row_count = add_threads(batch, *scan);
    return true;
}

static void free_batch(void *rows)
{
    vec_free(&((struct batch *)rows)->ids);
    free(rows);
}

static int64_t row_id(const struct sql_scan *scan)
{
    const struct batch *batch = scan->rows;
    return (int64_t)(batch->is_listed ? batch->ids.at[scan->row] : batch->first_id + scan->row);
}

/* Without this, missing the cache is most of the time of a grouping by context. */
static void look_ahead(const struct sql_scan *scan, const uint32_t *rows)
{
    const struct batch *batch = scan->rows;
    if (batch->is_listed) {
        __builtin_prefetch(&batch->ids.at[rows[SQL_LOOKAHEAD - 1]]);
        uint32_t id = batch->ids.at[rows[SQL_LOOKAHEAD / 2]];
        __builtin_prefetch(&all_samples(scan->db)[id].value);
        __builtin_prefetch(&all_samples(scan->db)[id].context);
    }
}

static size_t thread_of(const struct sql_scan *scan, uint64_t id)
{
    struct batch *batch = scan->rows;
    const struct db_extent *last = &scan->db->timelines.at[batch->thread].extents[TIMELINE_SAMPLES];
    if (id - last->first >= last->count)
        batch->thread = sql_thread_of_record(scan->db, TIMELINE_SAMPLES, id);
    return batch->thread;
}

static struct sql_cell cell(const struct sql_scan *scan, int column)
{
    int64_t id = row_id(scan);
    const struct db_sample *sample = &all_samples(scan->db)[id];
    switch (column) {
    case TS:
        return sql_integer((int64_t)sample->time_ns);
    case UTID:
        return sql_integer((int64_t)thread_of(scan, (uint64_t)id));
    case CPU:
        return sql_integer_unless(sample->cpu, SAMPLE_NO_CPU);
    case CONTEXT_ID:
        return sql_integer(sample->context);
    case METRIC:
        return sql_metric(scan, sample->metric);
    case VALUE:
        return sql_real(sample->value);
    default:
        return sql_integer(sample->in_kernel);
    }
}

static size_t count_rows(const struct sql_scan *scan)
{
    return database_record_count(scan->db, TIMELINE_SAMPLES);
}

static void *open_table(const struct sql_table *table, const struct database *db)
{
    (void)table, (void)db;
    return alloc_zeroed(1, sizeof(struct shared));
}

static void close_table(void *shared)
{
    buckets_free(&((struct shared *)shared)->by_context);
    free(shared);
}

const struct sql_table sql_sample_table = {
    "sample",
    SQL_COLUMNS(columns),
    .row_count = count_rows,
    .cell = cell,
    .open = open_table,
    .close = close_table,
    .next_batch = next_batch,
    .free_batch = free_batch,
    .row_id = row_id,
    .ordered = &columns[TS],
    .follows = follows,
    .look_ahead = look_ahead,
    .has_exact_filters = true,
};
