/* SPDX-License-Identifier: BSD-3-Clause */
/* hosts.h - the run's nodes, their CPUs, and where on them the selected threads were bound and ran.
 */
#pragma once

#include "lib/base/alloc.h"
#include "lib/database/database.h"

struct host_summary {
    uint32_t name;
    uint32_t threads;
    int32_t first_rank, last_rank; /* -1 if it has none */
    double cpu_seconds, queued_seconds;
};

typedef VEC(struct host_summary) host_summaries;

/* Those with a thread whose placement is known, in order of rank. */
host_summaries hosts_find(const struct database *db);

struct host_cpu {
    int64_t number, core, package, numa_node;
    bool is_allowed; /* to the job */
};

struct placed_thread {
    uint32_t thread;
    const char *cpus; /* that it was last bound to, as a list */
    double cpu_seconds, queued_seconds, moves;
};

/* A thread on a CPU. */
struct seat {
    bool is_bound;
    double share; /* of the thread's entries on the timeline */
};

struct host_map {
    VEC(struct host_cpu) cpus; /* in the topology's order; none if that was not recorded */
    VEC(struct placed_thread) threads;
    struct seat *seats; /* a row for each thread */
};

/* Of the host's first `most_threads`. Free it even after a failure. */
int host_map_make(struct host_map *out, const struct database *db, uint32_t name,
                  size_t most_threads, struct error *err);
void host_map_free(struct host_map *map);
