/* SPDX-License-Identifier: BSD-3-Clause */
/* meetings.h - for each recorded collective, who came last. Its size follows the number of
 * collectives and not that of their members, and it does not depend on the order in which ranks are
 * added. All zeros is empty. */
#pragma once

#include "hpcprof/mpi/ranks.h"

struct arrival {
    bool is_known;
    uint8_t grain_log;
    uint32_t input;
    int64_t time; /* on the common clock */
    struct stretch stretch;
};

struct meeting {
    struct arrival last, root;
    int64_t first_exit; /* on the common clock */
};

struct meeting_key {
    uint64_t run, group, sequence;
};

struct meetings {
    INTERNED(struct meeting_key) keys;
    VEC(struct meeting) list;
};

struct arrival arrival_of(const struct rank *rank, const struct clock_map *clock,
                          const struct event *event);

void meetings_add_rank(struct meetings *meetings, const struct rank *rank,
                       const struct clock_map *clock);

/* COLLECTIVE. Adds all ranks, which have their clocks. */
int meetings_add_all(struct meetings *meetings, struct ranks *ranks, struct error *err);

/* NULL if no rank that was added recorded its arrival. */
const struct meeting *meetings_find(const struct meetings *meetings, const struct rank *rank,
                                    const struct event *event);

void meetings_free(struct meetings *meetings);
