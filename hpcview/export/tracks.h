/* SPDX-License-Identifier: BSD-3-Clause */
/* tracks.h - the processes, threads and counters of the formats that have a time axis. */
#pragma once

#include "hpcview/label.h"
#include "hpcview/model/footprint.h"

/* The real ones, except where two would be alike, as on different nodes. */
struct track_ids {
    uint32_t *pids, *tids; /* by process, and by thread */
};

struct track_ids track_ids_make(const struct database *db);
void track_ids_free(struct track_ids *ids);

/* "heat (rank 3)", and "thread 2" with the thread's own name if it chose one. */
struct label track_process_name(const struct database *db, size_t process);
struct label track_thread_name(const struct database *db, size_t thread);

#define TRACK_HEAP "mem.heap"

struct counter_point {
    uint64_t time_ns;
    double value; /* it holds until the next */
};

struct counter_track {
    const char *name;
    uint32_t process;
    bool is_bytes;
    VEC(struct counter_point) points;
};

/* Goes through the processes' statistics and live heap, as far as they are selected. */
struct counter_walk {
    const struct database *db;
    const char *statistic;
    struct table_rows tracks, values, heaps; /* of the last two, the rows not yet reached */
    struct counter_track track;
};

/* `statistic`, unless NULL, is the only one that is wanted. */
struct counter_walk counter_walk_begin(const struct database *db, const char *statistic);

/* The next track that has points, until the next call. After NULL, nothing is left to free. */
const struct counter_track *counter_walk_next(struct counter_walk *walk);
