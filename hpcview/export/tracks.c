/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/export/tracks.h"

#include "hpcview/model/columns.h"
#include "hpcview/model/selection.h"
#include "lib/base/intern.h"
#include "lib/database/data_tables.h"

/* Above any that Linux gives. */
#define FIRST_MADE_UP_ID 10000000

struct id_pool {
    INTERNED(uint32_t) taken;
    uint32_t made_up;
};

static uint32_t take_id(struct id_pool *pool, uint32_t wanted)
{
    size_t count = pool->taken.count;
    if (wanted && wanted < FIRST_MADE_UP_ID && intern(&pool->taken, wanted) == count)
        return wanted;
    return FIRST_MADE_UP_ID + pool->made_up++;
}

struct track_ids track_ids_make(const struct database *db)
{
    struct track_ids ids = {alloc_zeroed(db->processes.count, sizeof *ids.pids),
                            alloc_zeroed(db->threads.count, sizeof *ids.tids)};
    struct id_pool pool = {0};
    for (size_t i = 0; i < db->processes.count; i++)
        ids.pids[i] = take_id(&pool, db->processes.at[i].pid);
    for (size_t i = 0; i < db->threads.count; i++) {
        const struct db_thread *thread = &db->threads.at[i];
        ids.tids[i] = thread->number ? take_id(&pool, thread->tid) : ids.pids[thread->process];
    }
    intern_free(&pool.taken);
    return ids;
}

void track_ids_free(struct track_ids *ids)
{
    free(ids->pids);
    free(ids->tids);
}

struct label track_process_name(const struct database *db, size_t process)
{
    const struct db_process *about = &db->processes.at[process];
    struct label name = label_fit(database_text(db, about->name ?: db->title), 64);
    return about->rank >= 0 && db->world_size > 1
               ? label_format("%s (rank %d)", name.text, about->rank)
               : name;
}

struct label track_thread_name(const struct database *db, size_t thread)
{
    const struct db_thread *about = &db->threads.at[thread];
    const char *name = database_text(db, about->name);
    /* A thread starts with the program's name, cut to the kernel's limit. */
    if (!strncmp(name, database_text(db, db->processes.at[about->process].name), strlen(name)))
        return label_format("thread %u", about->number);
    return label_format("thread %u (%s)", about->number, label_fit(name, 32).text);
}

/* Of the points before the selection, the last is kept, as its value holds at the start. */
static void add_point(struct counter_track *track, const struct database *db, int64_t time_ns,
                      double value)
{
    struct counter_point point = {(uint64_t)time_ns, value};
    if (time_ns < 0 || !selection_has_process(db, track->process) ||
        (db->selection && point.time_ns >= db->selection->end_ns))
        return;
    if (db->selection && point.time_ns <= db->selection->start_ns) {
        point.time_ns = db->selection->start_ns;
        track->points.count = 0;
    }
    vec_push(&track->points, point);
}

static void add_statistics(counter_tracks *tracks, const struct database *db)
{
    INTERNED(int64_t) ids = {0};
    struct table_rows rows = database_table(db, TABLE_PROCESS_COUNTER_TRACK);
    for (size_t row = 0; row < rows.count; row++) {
        int64_t name = table_cell(rows, row, TRACK_NAME).integer;
        int64_t process = table_cell(rows, row, TRACK_PROCESS).integer;
        if (name != CELL_NULL && process != CELL_NULL &&
            intern(&ids, table_cell(rows, row, TRACK_ID).integer) == tracks->count)
            vec_push(tracks,
                     (struct counter_track){database_text(db, (uint32_t)name),
                                            (uint32_t)process,
                                            table_cell(rows, row, TRACK_UNIT).integer != CELL_NULL,
                                            {0}});
    }
    rows = database_table(db, TABLE_COUNTER);
    for (size_t row = 0; row < rows.count; row++) {
        uint32_t track = intern(&ids, table_cell(rows, row, COUNTER_TRACK).integer);
        if (track < tracks->count)
            add_point(&tracks->at[track], db, table_cell(rows, row, COUNTER_TIME).integer,
                      table_cell(rows, row, COUNTER_VALUE).real);
    }
    intern_free(&ids);
}

static void add_heaps(counter_tracks *tracks, const struct database *db)
{
    struct table_rows rows = database_table(db, TABLE_DATA_LIVE);
    size_t first = tracks->count;
    for (uint32_t process = 0; rows.count && process < db->processes.count; process++)
        vec_push(tracks, (struct counter_track){TRACK_HEAP, process, true, {0}});
    for (size_t row = 0; row < rows.count; row++) {
        uint64_t process = (uint64_t)table_cell(rows, row, DATA_LIVE_PROCESS).integer;
        if (process < tracks->count - first)
            add_point(&tracks->at[first + process], db,
                      table_cell(rows, row, DATA_LIVE_TIME).integer,
                      (double)table_cell(rows, row, DATA_LIVE_BYTES).integer);
    }
}

counter_tracks track_counters(const struct database *db)
{
    counter_tracks tracks = {0};
    add_statistics(&tracks, db);
    add_heaps(&tracks, db);
    return tracks;
}

void track_counters_free(counter_tracks *tracks)
{
    for (size_t i = 0; i < tracks->count; i++)
        vec_free(&tracks->at[i].points);
    vec_free(tracks);
}
