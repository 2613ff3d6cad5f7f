/* SPDX-License-Identifier: BSD-3-Clause */
/* slice.c - the tables `slice` and `thread_track`. A batch is a stretch of one thread's slices,
 * read where they are mapped. A thread's track has the thread's number. */
#include "hpcview/sql/table.h"
#include "lib/database/timeline.h"

struct stretch {
    size_t thread;
    db_slices slices; /* all of the thread's */
    size_t first;
};

static int64_t id_of(const struct sql_scan *scan, size_t index)
{
    size_t thread = ((const struct stretch *)scan->rows)->thread;
    return (int64_t)(scan->db->timelines.at[thread].extents[TIMELINE_SLICES].first + index);
}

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

size_t sql_thread_of_record(const struct database *db, enum timeline_kind kind, uint64_t id)
{
    size_t low = 0;
    for (size_t high = db->timelines.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct db_extent *extent = &db->timelines.at[middle].extents[kind];
        if (extent->first + extent->count <= id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static size_t count_until(db_slices slices, int64_t time_ns)
{
    size_t low = 0;
    while (low < slices.count) {
        size_t middle = low + (slices.count - low) / 2;
        if ((int64_t)slices.at[middle].start_ns <= time_ns)
            low = middle + 1;
        else
            slices.count = middle;
    }
    return low;
}

static bool next_slices(struct sql_scan *scan, size_t *row_count)
{
    int by = sql_is_filtered(scan, SLICE_ID)       ? SLICE_ID
             : sql_is_filtered(scan, SLICE_PARENT) ? SLICE_PARENT
                                                   : SLICE_TRACK;
    uint64_t key = scan->filters[by].integer;
    uint64_t thread = sql_thread_of_record(scan->db, TIMELINE_SLICES, key);
    if (by == SLICE_TRACK ? !sql_thread_of_batch(scan, by, &thread)
                          : scan->batch || thread == scan->db->timelines.count)
        return false;
    if (!scan->rows)
        scan->rows = alloc_zeroed(1, sizeof(struct stretch));
    struct stretch *stretch = scan->rows;
    stretch->thread = thread;
    if (database_slices(&stretch->slices, scan->db, thread, scan->failure) < 0)
        return false;
    db_slices slices = stretch->slices;
    size_t first = scan->least > 0 ? count_until(slices, scan->least - 1) : 0;
    size_t end = count_until(slices, scan->most);
    if (by != SLICE_TRACK) {
        first = key - id_of(scan, 0);
        end = first + 1;
    }
    while (by == SLICE_PARENT && end < slices.count &&
           slices.at[end].depth > slices.at[first].depth)
        end++;
    stretch->first = first;
    *row_count = end > first ? end - first : 0;
    return true;
}

static int64_t slice_id(const struct sql_scan *scan)
{
    return id_of(scan, ((const struct stretch *)scan->rows)->first + scan->row);
}

static struct sql_cell slice_cell(const struct sql_scan *scan, int column)
{
    const struct stretch *stretch = scan->rows;
    const struct db_slice *slice = &stretch->slices.at[stretch->first + scan->row];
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
        return slice->depth ? sql_integer(id_of(scan, slice->parent)) : sql_null();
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
    .free_batch = free,
    .row_id = slice_id,
    .ordered = &slice_columns[SLICE_TS],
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
