/* SPDX-License-Identifier: BSD-3-Clause */
/* waits.h - finds each rank's waits, and who was late for each. */
#pragma once

#include "hpcprof/mpi/delays.h"
#include "hpcprof/mpi/meetings.h"

#define MAIN_DELAYS 8

/* A delay, and how long one rank waited for it. */
struct delay_share {
    struct delay_key key;
    double ns;
};

/* What one thread waited in one context. */
struct waiting {
    uint32_t thread, context;
    double ns;
};

struct rank_waits {
    double ns;                            /* summed over threads, before MPI_Finalize */
    VIEW(struct delay_share) main_delays; /* the largest first */
    VIEW(double) ns_of_site;              /* none if it is in no world */
    VIEW(struct waiting) waitings;
};

struct waits {
    struct shelf of_ranks, delays;
    uint64_t ranks_that_waited;
};

void waits_init(struct waits *out, const struct team *team);
void waits_free(struct waits *waits);

/* COLLECTIVE. The ranks have their clocks. */
int waits_find(struct waits *waits, struct ranks *ranks, struct error *err);

/* All zeros if they were never looked for. */
struct rank_waits waits_of_rank(struct waits *waits, size_t input);
