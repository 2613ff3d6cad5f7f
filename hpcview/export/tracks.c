/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/export/tracks.h"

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

static void read_statistic(struct counter_walk *walk, struct table_rows rows)
{
    uint64_t id = (uint64_t)table_cell(rows, 0, COUNTER_TRACK).integer;
    int64_t name =
        id < walk->tracks.count ? table_cell(walk->tracks, id, TRACK_NAME).integer : CELL_NULL;
    if (name == CELL_NULL)
        return;
    struct counter_track *track = &walk->track;
    track->name = database_text(walk->db, (uint32_t)name);
    track->process =
        footprint_track_process(walk->db, walk->tracks, id, walk->statistic ?: track->name);
    track->is_bytes = table_cell(walk->tracks, id, TRACK_UNIT).integer != CELL_NULL;
    for (size_t row = 0; track->process != DATABASE_NONE && row < rows.count; row++)
        add_point(track, walk->db, table_cell(rows, row, COUNTER_TIME).integer,
                  table_cell(rows, row, COUNTER_VALUE).real);
}

static void read_heap(struct counter_walk *walk, struct table_rows rows)
{
    uint64_t process = (uint64_t)table_cell(rows, 0, DATA_LIVE_PROCESS).integer;
    walk->track = (struct counter_track){TRACK_HEAP, (uint32_t)process, true, walk->track.points};
    for (size_t row = 0; process < walk->db->processes.count && row < rows.count; row++)
        add_point(&walk->track, walk->db, table_cell(rows, row, DATA_LIVE_TIME).integer,
                  (double)table_cell(rows, row, DATA_LIVE_BYTES).integer);
}

struct counter_walk counter_walk_begin(const struct database *db, const char *statistic)
{
    return (struct counter_walk){db, statistic, database_table(db, TABLE_PROCESS_COUNTER_TRACK),
                                 database_table(db, TABLE_COUNTER),
                                 .heaps = database_table(db, TABLE_DATA_LIVE)};
}

const struct counter_track *counter_walk_next(struct counter_walk *walk)
{
    walk->track.points.count = 0;
    while (!walk->track.points.count && walk->values.count)
        read_statistic(walk, table_take_group(&walk->values, COUNTER_TRACK));
    while (!walk->track.points.count && walk->heaps.count)
        read_heap(walk, table_take_group(&walk->heaps, DATA_LIVE_PROCESS));
    if (walk->track.points.count)
        return &walk->track;
    vec_free(&walk->track.points);
    return NULL;
}
