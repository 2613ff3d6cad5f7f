/* SPDX-License-Identifier: BSD-3-Clause */
/* ranks.h - what the MPI analysis keeps of each process.
 * Events and samples go to a scratch file that is later mapped, and their pages are given back
 * after each rank's turn. So memory holds those of one rank and its partners, and a summary of the
 * rest. */
#pragma once

#include "hpcprof/analysis.h"
#include "lib/measurement/mpi_format.h"

/* From `entry`, back to the previous event on the channel. Times are on the rank's own clock. */
struct stretch {
    int64_t entry, length, inside; /* `inside` is the part of the length that was spent in MPI */
    uint32_t thread;               /* its position in the process */
    uint32_t frame;                /* of the call at `entry` */
};

struct event {
    uint64_t group, sequence;
    int64_t duration, polling;
    struct stretch own;
    int32_t peer;
    uint8_t flags, lane, grain_log;
    /* Of a wait that was matched: its partner's side, and the rank's next wait with this delay. */
    uint32_t next_wait;
    struct stretch late;
};

#define WHOLE_RUN (-1) /* the time of samples that sum up a thread's profile */

struct stretch_sample {
    int64_t time;
    uint32_t thread, frame;
    double ns, samples;
};

struct call_site {
    uint32_t thread, frame;
    char name[32];
    uint64_t count, bytes, ns;
    double wait_ns;
};

struct traffic {
    uint64_t source, destination, bits, count, bytes;
};

#define MAIN_DELAYS 8

/* One of the delays of delays.h, and how long this rank waited for it. */
struct delay_share {
    uint32_t delay;
    double ns;
};

struct rank {
    int32_t number; /* -1 for a process that is no rank of its run, or called no MPI function */
    uint32_t run, first_thread;
    size_t input;

    uint64_t offset; /* in the scratch file, of the events and then the samples */
    size_t event_count, sample_count;
    struct event *events;                 /* by peer, group, lane, direction and sequence */
    const struct stretch_sample *samples; /* by thread and time */
    VEC(struct call_site) sites;
    VEC(struct traffic) traffic;

    /* In nanoseconds. All but `span` are means over the threads that use MPI much. */
    double span, inside, life, running, queued;
    double all_inside; /* summed over threads */

    const struct clock_map *clock;
    double wait_ns; /* summed over threads, before MPI_Finalize */
    struct delay_share main_delays[MAIN_DELAYS];
};

struct ranks {
    const struct inputs *inputs;
    struct rank *at; /* as the inputs */
    size_t count;
    FILE *scratch;
    uint64_t scratch_size;
    void *mapping;
};

/* The ranks of one run, by number. */
struct world {
    struct ranks *all;
    struct outcome *outcome;
    VEC(struct rank *) ranks;
};

/* On a worker. */
int ranks_collect(struct ranks *ranks, const struct merged_input *input, struct error *err);

int ranks_map(struct ranks *ranks, struct error *err);
void ranks_release_pages(const struct ranks *ranks);
void ranks_free(struct ranks *ranks);

/* NULL if that rank was not measured. */
struct rank *world_rank(const struct world *world, int32_t number);

/* The other side of a message, if `partner` recorded it with this flag. */
const struct event *event_partner(const struct event *event, const struct rank *rank,
                                  const struct rank *partner, enum event_flag flag);

/* The first sample of the thread at or after that time. */
const struct stretch_sample *rank_first_sample(const struct rank *rank, uint32_t thread,
                                               int64_t time);

static inline int64_t event_exit(const struct event *event)
{
    return event->own.entry + event->duration;
}
