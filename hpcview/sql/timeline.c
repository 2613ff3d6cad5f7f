/* SPDX-License-Identifier: BSD-3-Clause */
/* timeline.c - the tables `sample`, `slice` and `thread_track`. A batch is a stretch of one
 * thread's records, read where they are mapped. A thread's track has the thread's number. */
#include "lib/database/timeline.h"

#include "hpcview/sql/table.h"

struct stretch {
    size_t thread;
    size_t first; /* within the thread's records */
    db_samples samples;
    db_slices slices;
    bool is_picked;
    VEC(size_t) picks; /* under a filter on the context, the rows that pass */
};

static bool is_filtered(const struct sql_scan *scan, int column)
{
    return scan->filters[column].type != SQLITE_NULL;
}

static struct stretch *begin_stretch(struct sql_scan *scan, size_t thread)
{
    if (!scan->rows)
        scan->rows = alloc_zeroed(1, sizeof(struct stretch));
    struct stretch *stretch = scan->rows;
    stretch->thread = thread;
    return stretch;
}

static void free_stretch(void *rows)
{
    vec_free(&((struct stretch *)rows)->picks);
    free(rows);
}

static size_t index_in_thread(const struct sql_scan *scan)
{
    const struct stretch *stretch = scan->rows;
    return stretch->is_picked ? stretch->picks.at[scan->row] : stretch->first + scan->row;
}

static uint64_t first_id(const struct database *db, size_t thread, enum timeline_kind kind)
{
    return db->timelines.at[thread].extents[kind].first;
}

static int64_t id_of(const struct sql_scan *scan, enum timeline_kind kind, size_t index)
{
    return (int64_t)(first_id(scan->db, ((struct stretch *)scan->rows)->thread, kind) + index);
}

enum {
    SAMPLE_TS,
    SAMPLE_UTID,
    SAMPLE_CPU,
    SAMPLE_CONTEXT,
    SAMPLE_METRIC,
    SAMPLE_VALUE,
    SAMPLE_IN_KERNEL
};

static const struct sql_column sample_columns[] = {
    [SAMPLE_TS] = {"ts", SQLITE_INTEGER, LOOKUP_NONE},
    [SAMPLE_UTID] = {"utid", SQLITE_INTEGER, LOOKUP_SOME},
    [SAMPLE_CPU] = {"cpu", SQLITE_INTEGER, LOOKUP_NONE},
    [SAMPLE_CONTEXT] = {"context_id", SQLITE_INTEGER, LOOKUP_MANY}, /* it takes a pass over them */
    [SAMPLE_METRIC] = {"metric", SQLITE_TEXT, LOOKUP_NONE},
    [SAMPLE_VALUE] = {"value", SQLITE_FLOAT, LOOKUP_NONE},
    [SAMPLE_IN_KERNEL] = {"in_kernel", SQLITE_INTEGER, LOOKUP_NONE},
};

static bool next_samples(struct sql_scan *scan, size_t *row_count)
{
    uint64_t thread;
    if (!sql_thread_of_batch(scan, SAMPLE_UTID, &thread) || scan->most < 0)
        return false;
    struct stretch *stretch = begin_stretch(scan, thread);
    if (database_samples(&stretch->samples, scan->db, thread, scan->failure) < 0)
        return false;
    db_samples wanted = samples_between(stretch->samples, scan->least < 0 ? 0 : scan->least,
                                        (uint64_t)scan->most + 1);
    stretch->first = wanted.count ? (size_t)(wanted.at - stretch->samples.at) : 0;
    stretch->is_picked = is_filtered(scan, SAMPLE_CONTEXT);
    stretch->picks.count = 0;
    for (size_t i = 0; stretch->is_picked && i < wanted.count; i++)
        if (wanted.at[i].context == scan->filters[SAMPLE_CONTEXT].integer)
            vec_push(&stretch->picks, stretch->first + i);
    *row_count = stretch->is_picked ? stretch->picks.count : wanted.count;
    return true;
}

static struct sql_cell sample_cell(const struct sql_scan *scan, int column)
{
    const struct stretch *stretch = scan->rows;
    const struct db_sample *sample = &stretch->samples.at[index_in_thread(scan)];
    switch (column) {
    case SAMPLE_TS:
        return sql_integer((int64_t)sample->time_ns);
    case SAMPLE_UTID:
        return sql_integer((int64_t)stretch->thread);
    case SAMPLE_CPU:
        return sql_integer(sample->cpu);
    case SAMPLE_CONTEXT:
        return sql_integer(sample->context);
    case SAMPLE_METRIC:
        return sql_string(scan, scan->db->metrics.at[sample->metric].name);
    case SAMPLE_VALUE:
        return sql_real(sample->value);
    default:
        return sql_integer(sample->in_kernel);
    }
}

static int64_t sample_id(const struct sql_scan *scan)
{
    return id_of(scan, TIMELINE_SAMPLES, index_in_thread(scan));
}

static size_t sample_count(const struct sql_scan *scan)
{
    return database_record_count(scan->db, TIMELINE_SAMPLES);
}

const struct sql_table sql_sample_table = {
    .name = "sample",
    .columns = sample_columns,
    .column_count = COUNT_OF(sample_columns),
    .row_count = sample_count,
    .cell = sample_cell,
    .next_batch = next_samples,
    .free_batch = free_stretch,
    .row_id = sample_id,
    .ordered = &sample_columns[SAMPLE_TS],
};

enum {
    SLICE_ID,
    SLICE_TS,
    SLICE_DUR,
    SLICE_TRACK,
    SLICE_CATEGORY,
    SLICE_NAME,
    SLICE_DEPTH,
    SLICE_PARENT
};

static const struct sql_column slice_columns[] = {
    [SLICE_ID] = {"id", SQLITE_INTEGER, LOOKUP_ROW},
    [SLICE_TS] = {"ts", SQLITE_INTEGER, LOOKUP_NONE},
    [SLICE_DUR] = {"dur", SQLITE_INTEGER, LOOKUP_NONE},
    [SLICE_TRACK] = {"track_id", SQLITE_INTEGER, LOOKUP_SOME},
    [SLICE_CATEGORY] = {"category", SQLITE_TEXT, LOOKUP_NONE},
    [SLICE_NAME] = {"name", SQLITE_TEXT, LOOKUP_NONE},
    [SLICE_DEPTH] = {"depth", SQLITE_INTEGER, LOOKUP_NONE},
    [SLICE_PARENT] = {"parent_id", SQLITE_INTEGER, LOOKUP_FEW},
};

static size_t slice_count(const struct sql_scan *scan)
{
    return database_record_count(scan->db, TIMELINE_SLICES);
}

/* The count of timelines if there is no such slice. */
static size_t thread_of_slice(const struct database *db, uint64_t id)
{
    size_t low = 0;
    for (size_t high = db->timelines.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct db_extent *extent = &db->timelines.at[middle].extents[TIMELINE_SLICES];
        if (extent->first + extent->count <= id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool next_slices(struct sql_scan *scan, size_t *row_count)
{
    int by = is_filtered(scan, SLICE_ID)       ? SLICE_ID
             : is_filtered(scan, SLICE_PARENT) ? SLICE_PARENT
                                               : SLICE_TRACK;
    uint64_t key = scan->filters[by].integer;
    uint64_t thread = thread_of_slice(scan->db, key);
    if (by == SLICE_TRACK ? !sql_thread_of_batch(scan, by, &thread)
                          : scan->batch || thread == scan->db->timelines.count)
        return false;
    struct stretch *stretch = begin_stretch(scan, thread);
    if (database_slices(&stretch->slices, scan->db, thread, scan->failure) < 0)
        return false;
    const struct db_slice *slices = stretch->slices.at;
    size_t first = 0, end = stretch->slices.count;
    if (by != SLICE_TRACK) {
        first = key - first_id(scan->db, stretch->thread, TIMELINE_SLICES);
        end = first + 1;
    }
    while (by == SLICE_PARENT && end < stretch->slices.count &&
           slices[end].depth > slices[first].depth)
        end++;
    stretch->first = first;
    *row_count = end - first;
    return true;
}

static int64_t slice_id(const struct sql_scan *scan)
{
    return id_of(scan, TIMELINE_SLICES, index_in_thread(scan));
}

static struct sql_cell slice_cell(const struct sql_scan *scan, int column)
{
    const struct stretch *stretch = scan->rows;
    const struct db_slice *slice = &stretch->slices.at[index_in_thread(scan)];
    switch (column) {
    case SLICE_ID:
        return sql_integer(slice_id(scan));
    case SLICE_TS:
        return sql_integer((int64_t)slice->start_ns);
    case SLICE_DUR:
        return sql_integer(slice->duration_ns);
    case SLICE_TRACK:
        return sql_integer((int64_t)stretch->thread);
    case SLICE_NAME:
        return sql_string(scan, slice->name);
    case SLICE_DEPTH:
        return sql_integer(slice->depth);
    case SLICE_PARENT:
        return slice->depth ? sql_integer(id_of(scan, TIMELINE_SLICES, slice->parent)) : sql_null();
    default:
        return sql_null();
    }
}

const struct sql_table sql_slice_table = {
    .name = "slice",
    .columns = slice_columns,
    .column_count = COUNT_OF(slice_columns),
    .row_count = slice_count,
    .cell = slice_cell,
    .next_batch = next_slices,
    .free_batch = free_stretch,
    .row_id = slice_id,
};

static const struct sql_column track_columns[] = {
    {"id", SQLITE_INTEGER, LOOKUP_ROW},
    {"utid", SQLITE_INTEGER, LOOKUP_ROW},
    {"name", SQLITE_TEXT, LOOKUP_NONE},
};

static size_t track_count(const struct sql_scan *scan)
{
    return scan->db->threads.count;
}

static struct sql_cell track_cell(const struct sql_scan *scan, int column)
{
    return track_columns[column].type == SQLITE_INTEGER ? sql_integer((int64_t)scan->row)
                                                        : sql_null();
}

const struct sql_table sql_thread_track_table = {"thread_track", track_columns,
                                                 COUNT_OF(track_columns), .row_count = track_count,
                                                 .cell = track_cell};
