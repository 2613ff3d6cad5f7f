/* SPDX-License-Identifier: BSD-3-Clause */
/* ranks.h - what the MPI analysis keeps of each process. Every member has a summary of each. Their
 * events, samples and call sites lie on a shelf that all can read, so any worker can study any rank
 * with its partners. */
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
    uint32_t origin;
    uint8_t flags, lane, grain_log;
};

#define WHOLE_RUN (-1) /* the time of samples that sum up a thread's profile */

struct stretch_sample {
    int64_t time;
    uint32_t thread, frame;
    double ns, samples;
};

struct call_site {
    uint32_t thread, frame;
    uint32_t name; /* a handle */
    /* Numbers the thread's calls from one instruction to one function, whatever the path to it. */
    uint32_t origin;
    bool starts_or_ends_mpi;
    uint64_t count, bytes, ns;
};

struct rank {
    int32_t number; /* -1 for a process that is no rank of its run, or called no MPI function */
    uint32_t input, member, origin_count;
    uint32_t event_count, sample_count, site_count;

    /* In nanoseconds. All but `span` are means over the threads that use MPI much. */
    double span, inside, life, running, queued;
    double all_inside; /* summed over threads */

    /* From when the ranks are open until the analysis has settled. */
    const struct event *events;           /* by peer, group, lane, direction and sequence */
    const struct stretch_sample *samples; /* by thread and time */
    const struct call_site *sites;
    const uint32_t *line_of_frame;
    const struct world *world; /* NULL unless it is one of several ranks */
    const struct clock_map *clock;
};

/* The ranks of one run, by number. */
struct world {
    uint32_t run;
    VEC(struct rank *) ranks;
};

struct ranks {
    const struct team *team;
    const struct inputs *inputs;
    struct outcome *outcome; /* once they are open */
    struct rank *at;         /* as the inputs */
    size_t count;
    struct world *worlds; /* by run */
    bool has_world;
    struct shelf shelf;
};

void ranks_init(struct ranks *out, const struct team *team, const struct inputs *inputs);
void ranks_free(struct ranks *ranks);

/* COLLECTIVE */
int ranks_open(struct ranks *ranks, struct outcome *outcome, struct error *err);

/* Call it for each rank whose records are read, so that memory does not fill with them. */
void ranks_count_reading(struct ranks *ranks, const struct rank *rank);

/* Work on many ranks is shared out in blocks of inputs. These depend on the inputs alone, and so
 * does the rounding of what is summed block by block. */
size_t ranks_per_block(const struct ranks *ranks);
struct range ranks_of_block(const struct ranks *ranks, size_t block);

/* The inputs of this member's blocks. */
struct range ranks_of_member(const struct ranks *ranks);

/* COLLECTIVE. As team_work, with a task for each of those blocks. */
int ranks_work(const struct ranks *ranks, const char *what, team_task *task, void *state,
               struct error *err);

/* NULL if that rank was not measured. */
struct rank *world_rank(const struct world *world, int32_t number);

int event_compare(const void *left, const void *right);
int stretch_sample_compare(const void *left, const void *right);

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
