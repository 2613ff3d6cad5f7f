/* SPDX-License-Identifier: BSD-3-Clause */
/* intervals.h - which of the program's named intervals a sample lies in, and what each name cost.
 * Words: a name is an offset into the database's strings.
 * Holds: a thread with no interval of some name is in it while its process's main thread is, so a
 *        phase takes in the threads that work for it. Nested intervals of one name count once. */
#pragma once

#include "lib/base/intern.h"
#include "lib/database/timeline.h"

struct open_interval {
    uint32_t name;
    uint64_t end_ns;
};

struct interval_walk {
    db_slices own, main; /* those not yet reached */
    INTERNED(uint32_t) own_names;
    VEC(struct open_interval) open; /* one for each name */
};

/* Free it even after a failure. */
int interval_walk_begin(struct interval_walk *out, const struct database *db, size_t thread,
                        struct error *err);
void interval_walk_free(struct interval_walk *walk);

/* Brings `open` to a time that is no earlier than the last. */
void interval_walk_to(struct interval_walk *walk, uint64_t time_ns);

struct interval_key {
    uint32_t name, metric;
};

/* All zeros is empty. */
struct interval_costs {
    INTERNED(struct interval_key) keys;
    VEC(double) values; /* as the keys */
};

/* Adds the thread's selected samples. */
int interval_costs_add(struct interval_costs *costs, const struct database *db, size_t thread,
                       struct error *err);
void interval_costs_free(struct interval_costs *costs);

struct interval_total {
    uint32_t name;
    uint64_t count;           /* of those that overlap the selection, without marks */
    uint64_t ended, ended_ns; /* how many of them ended, and their length in all */
    double cost;
};

typedef VEC(struct interval_total) interval_totals;

/* The costliest first. Free them in any case. */
int interval_find_totals(interval_totals *out, const struct database *db, uint32_t metric,
                         struct error *err);
