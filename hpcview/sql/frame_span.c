/* SPDX-License-Identifier: BSD-3-Clause */
/* frame_span.c - the `frame_span` table: a row for each stretch of a thread's samples that all have
 * one frame on their stack. A batch is one thread's, by metric and then in order of start. */
#include "hpcview/model/lanes.h"
#include "hpcview/sql/table.h"

enum {
    TS,
    DUR,
    UTID,
    CONTEXT_ID,
    NAME,
    DEPTH,
    METRIC,
    VALUE,
    SAMPLES
};

static const struct sql_column columns[] = {
    [TS] = {"ts", SQLITE_INTEGER, LOOKUP_NONE},
    [DUR] = {"dur", SQLITE_INTEGER, LOOKUP_NONE},
    [UTID] = {"utid", SQLITE_INTEGER, LOOKUP_SOME},
    [CONTEXT_ID] = {"context_id", SQLITE_INTEGER, LOOKUP_MANY}, /* it takes a pass over them */
    [NAME] = {"name", SQLITE_TEXT, LOOKUP_NONE},
    [DEPTH] = {"depth", SQLITE_INTEGER, LOOKUP_NONE},
    [METRIC] = {"metric", SQLITE_TEXT, LOOKUP_MANY},
    [VALUE] = {"value", SQLITE_FLOAT, LOOKUP_NONE},
    [SAMPLES] = {"samples", SQLITE_INTEGER, LOOKUP_NONE},
};

struct span {
    uint64_t start_ns, end_ns;
    double value;
    uint32_t first_sample, sample_count; /* the former counts within the thread's */
    uint32_t context, context_end, name, depth, metric;
};

struct batch {
    uint64_t thread;
    VEC(struct span) spans;
    VEC(size_t) open; /* spans, from the outermost */
    VEC(uint32_t) entered;
};

static struct span *innermost(const struct batch *batch)
{
    return batch->open.count ? &batch->spans.at[batch->open.at[batch->open.count - 1]] : NULL;
}

/* Ends those that do not hold the context, which may be DATABASE_NONE. Each hands its cost up. */
static void leave_frames(struct batch *batch, uint32_t context, uint64_t end_ns)
{
    struct span *span = innermost(batch);
    while (span && (context < span->context || context >= span->context_end)) {
        span->end_ns = end_ns;
        batch->open.count--;
        struct span *outer = innermost(batch);
        if (outer) {
            outer->value += span->value;
            outer->sample_count += span->sample_count;
        }
        span = outer;
    }
}

static void enter_frames(struct batch *batch, const struct database *db, uint32_t context,
                         struct span span)
{
    uint32_t known = batch->open.count ? innermost(batch)->context : DATABASE_NONE;
    for (; context != known; context = db->contexts.at[context].parent)
        if (context_is_frame(db, context) && !context_is_plain_root(db, context))
            vec_push(&batch->entered, context);
    while (batch->entered.count) {
        span.context = batch->entered.at[--batch->entered.count];
        span.context_end = db->contexts.at[span.context].end;
        span.name = context_scope(db, span.context)->name;
        span.depth = (uint32_t)batch->open.count;
        vec_push(&batch->open, batch->spans.count);
        vec_push(&batch->spans, span);
    }
}

/* Under a filter, only the frames down to that context are followed, and only within it. */
static uint32_t context_to_follow(const struct sql_scan *scan, uint32_t context)
{
    uint64_t wanted = scan->filters[CONTEXT_ID].integer;
    if (!sql_is_filtered(scan, CONTEXT_ID))
        return context;
    return wanted <= context && context < scan->db->contexts.at[wanted].end ? (uint32_t)wanted
                                                                            : DATABASE_NONE;
}

/* The walk begins with the last sample before the least time. The spans that this one opens are
 * not whole, but they start too early to pass. */
static size_t first_sample(const struct sql_scan *scan, db_samples samples, uint32_t metric)
{
    size_t first = samples_between(samples, 0, scan->least < 0 ? 0 : scan->least).count;
    while (first && samples.at[--first].metric != metric)
        ;
    return first;
}

static void add_spans(struct batch *batch, const struct sql_scan *scan, db_samples samples,
                      uint32_t metric)
{
    const struct database *db = scan->db;
    struct sampled_thread thread = lanes_sampled_thread(db, metric, batch->thread, samples);
    uint64_t before_ns = 0;
    for (size_t i = first_sample(scan, samples, metric); i < samples.count; i++) {
        const struct db_sample *sample = &samples.at[i];
        if (sample->metric != metric)
            continue;
        struct time_span time = lanes_sample_span(&thread, i);
        uint32_t context = context_to_follow(scan, sample->context);
        leave_frames(batch, time.start_ns > before_ns ? DATABASE_NONE : context, before_ns);
        bool is_late = (int64_t)time.start_ns > scan->most;
        if (is_late && !batch->open.count)
            return;
        if (!is_late && context != DATABASE_NONE)
            enter_frames(
                batch, db, context,
                (struct span){time.start_ns, .first_sample = (uint32_t)i, .metric = metric});
        if (batch->open.count) {
            innermost(batch)->value += sample->value;
            innermost(batch)->sample_count++;
        }
        before_ns = time.end_ns;
    }
    leave_frames(batch, DATABASE_NONE, before_ns);
}

static bool next_batch(struct sql_scan *scan, size_t *row_count)
{
    uint64_t thread;
    db_samples samples;
    if (!sql_thread_of_batch(scan, UTID, &thread) ||
        database_samples(&samples, scan->db, thread, scan->failure) < 0)
        return false;
    if (!scan->rows)
        scan->rows = alloc_zeroed(1, sizeof(struct batch));
    struct batch *batch = scan->rows;
    batch->thread = thread;
    batch->spans.count = 0;
    for (uint32_t metric = 0; metric < scan->db->metrics.count; metric++)
        if (!sql_is_filtered(scan, METRIC) || metric == scan->filtered_metric)
            add_spans(batch, scan, samples, metric);
    *row_count = batch->spans.count;
    return true;
}

static void free_batch(void *rows)
{
    struct batch *batch = rows;
    vec_free(&batch->spans);
    vec_free(&batch->open);
    vec_free(&batch->entered);
    free(batch);
}

static struct sql_cell cell(const struct sql_scan *scan, int column)
{
    const struct batch *batch = scan->rows;
    const struct span *span = &batch->spans.at[scan->row];
    return (struct sql_cell[COUNT_OF(columns)]){
        sql_integer((int64_t)span->start_ns), sql_integer((int64_t)(span->end_ns - span->start_ns)),
        sql_integer((int64_t)batch->thread),  sql_integer(span->context),
        sql_string(scan, span->name),         sql_integer(span->depth),
        sql_metric(scan, span->metric),       sql_real(span->value),
        sql_integer(span->sample_count),
    }[column];
}

static int64_t row_id(const struct sql_scan *scan)
{
    const struct batch *batch = scan->rows;
    const struct span *span = &batch->spans.at[scan->row];
    uint64_t first = scan->db->timelines.at[batch->thread].extents[TIMELINE_SAMPLES].first;
    return (int64_t)((first + span->first_sample) << 32 | span->depth);
}

static size_t estimate_rows(const struct sql_scan *scan)
{
    return database_record_count(scan->db, TIMELINE_SAMPLES);
}

static int follows(const struct sql_order *order, unsigned filtered)
{
    return filtered >> UTID & 1 ? 0 : order->terms[0].column == UTID ? 1 : -1;
}

const struct sql_table sql_frame_span_table = {
    "frame_span",     SQL_COLUMNS(columns),     .row_count = estimate_rows,
    .cell = cell,     .next_batch = next_batch, .free_batch = free_batch,
    .row_id = row_id, .ordered = &columns[TS],  .follows = follows,
};
