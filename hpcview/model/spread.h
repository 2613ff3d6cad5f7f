/* SPDX-License-Identifier: BSD-3-Clause */
/* spread.h - how a cost is shared among ranks, and among the threads that do their work. */
#pragma once

#include "hpcview/model/profile.h"

/* A thread with less than this share of its process's busiest is a helper, such as MPI's own. */
#define SPREAD_IDLE_SHARE 0.02

struct spread {
    size_t count;
    double least, most, sum;
    uint32_t least_at, most_at; /* indices of processes or of threads */
};

/* By thread, the cost in the contexts that are marked. The caller frees it. */
double *spread_marked_costs(const struct profile *profile, const bool *marks);

/* By thread, the self cost of the function `source`, or all cost if that is DATABASE_NONE. Waiting
 * in OpenMP is left out. The caller frees it. */
double *spread_thread_costs(const struct profile *profile, uint32_t source);

/* Both leave out processes that are no rank. Threads are judged idle by `all_costs`. */
struct spread spread_over_ranks(const struct database *db, const double *costs);
struct spread spread_over_threads(const struct database *db, const double *costs,
                                  const double *all_costs);

/* By thread, whether spread_over_threads counts it. The caller frees it. */
bool *spread_busy_threads(const struct database *db, const double *all_costs);

/* All zeros is the spread of nothing. */
void spread_add(struct spread *spread, uint32_t at, double cost);
