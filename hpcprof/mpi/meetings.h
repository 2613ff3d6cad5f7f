/* SPDX-License-Identifier: BSD-3-Clause */
/* meetings.h - for each recorded collective, who came last. Its size follows the number of
 * collectives and not that of their members. All zeros is empty. */
#pragma once

#include "hpcprof/mpi/ranks.h"

struct arrival {
    struct rank *rank; /* NULL if there is none */
    int64_t time;      /* on the common clock */
    struct stretch stretch;
    uint8_t grain_log;
};

struct meeting {
    struct arrival last, root;
    int64_t first_exit; /* on the common clock */
};

struct meeting_key {
    uint64_t group, sequence;
};

struct meetings {
    INTERNED(struct meeting_key) keys;
    VEC(struct meeting) list;
};

struct arrival arrival_of(struct rank *rank, const struct event *event);

/* Once the rank has its clock. */
void meetings_add_rank(struct meetings *meetings, struct rank *rank);

/* NULL if no rank that was added recorded its arrival. */
const struct meeting *meetings_find(const struct meetings *meetings, const struct event *event);

void meetings_free(struct meetings *meetings);
