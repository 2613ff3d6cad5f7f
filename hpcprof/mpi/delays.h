/* SPDX-License-Identifier: BSD-3-Clause */
/* delays.h - finds each rank's waits, charges mpi_wait, and sums the waits up by who was late.
 * A delay is all the waiting in one context for one thread of one rank. */
#pragma once

#include "hpcprof/mpi/meetings.h"

#define WITNESSES 4
#define NO_WAIT UINT32_MAX

/* One of the ranks that waited most. The late rank is compared with these. */
struct witness {
    struct rank *rank;   /* NULL if there are no more */
    uint32_t first_wait; /* among its events, linked by next_wait */
    double ns, own_ns;
};

struct delay {
    struct rank *late;
    uint32_t late_thread;
    uint32_t late_frame; /* of a call that it came late to */
    uint32_t context;    /* the line context of the waiting */
    double ns;
    /* The part that the late rank spent in MPI itself, beyond what the waiting one did. */
    double chained_ns;
    struct witness witnesses[WITNESSES];
};

typedef VEC(struct delay) delay_list;

delay_list delays_find(const struct world *world, const struct meetings *meetings);

/* How much longer the late rank was outside MPI than the waiting one, since they last met. */
static inline double wait_extra_work_ns(const struct event *wait)
{
    return (double)(wait->late.length - wait->late.inside) -
           (double)(wait->own.length - wait->own.inside);
}

/* Adds to a metric in seconds. */
void charge_rank(const struct world *world, const char *metric, const struct rank *rank,
                 uint32_t thread, uint32_t context, double ns);
