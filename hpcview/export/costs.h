/* SPDX-License-Identifier: BSD-3-Clause */
/* costs.h - one thread's cost at a time, as whole amounts on stacks.
 * Holds: the amounts add up to the thread's total. Unless they come from a timeline that was
 *        thinned, they add up to each function's total on each path too. Time is in nanoseconds. */
#pragma once

#include "hpcview/export/paths.h"
#include "hpcview/model/selection.h"

/* Past this many samples or sums, a reader could not open them all in full. */
#define COSTS_MOST_IN_FULL 1000000

enum cost_unit {
    COST_NANOSECONDS,
    COST_BYTES,
    COST_COUNT,
};

struct cost {
    uint64_t time_ns, amount;
    uint32_t stack;
    uint16_t cpu;
    bool in_kernel;
};

struct costs {
    struct paths *paths;
    uint32_t metric;
    enum cost_unit unit;
    /* First `timed_count` samples. Then a sum for each stack with a cost that no sample saw, which
     * is given the time when its process ended. */
    VEC(struct cost) list;
    size_t timed_count;
    uint64_t total;

    double scale, carried;
    struct sighting *sightings; /* by context */
    double *sums;               /* by stack */
    VEC(uint32_t) summed;
    struct selected_samples selected;
};

/* All metrics must be in the paths by now. */
void costs_init(struct costs *out, struct paths *paths, uint32_t metric);
void costs_free(struct costs *costs);

/* Each replaces the list. The first also takes DATABASE_NONE, for all threads together. */
void costs_read_sums(struct costs *costs, uint32_t thread);
int costs_read_timeline(struct costs *costs, uint32_t thread, struct error *err);

/* Whether the thread's timeline would give its stacks other costs than they have in the profile. */
bool costs_are_estimates(const struct database *db, size_t thread);

/* Tells the user, if any selected thread's would. */
void costs_warn_of_estimates(const struct database *db);

/* How many samples, and how many sums at most, all threads have. */
int costs_count_samples(uint64_t *out, struct costs *costs, struct error *err);
uint64_t costs_count_sums(const struct costs *costs);

/* The nearest whole amount. What rounding drops is carried to the next, so that they add up. */
uint64_t costs_round(double *carried, double value);
