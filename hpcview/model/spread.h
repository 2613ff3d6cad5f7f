/* SPDX-License-Identifier: BSD-3-Clause */
/* spread.h - the least, the most and the sum of a cost among ranks or threads. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A thread with less than this share of its process's busiest is a helper, such as MPI's own. */
#define SPREAD_IDLE_SHARE 0.02

/* All zeros is the spread of nothing. */
struct spread {
    size_t count;
    double least, most, sum;
    uint32_t least_at, most_at; /* indices of processes or of threads */
};

static inline void spread_add(struct spread *spread, uint32_t at, double cost)
{
    if (!spread->count || cost < spread->least) {
        spread->least = cost;
        spread->least_at = at;
    }
    if (!spread->count || cost > spread->most) {
        spread->most = cost;
        spread->most_at = at;
    }
    spread->sum += cost;
    spread->count++;
}
