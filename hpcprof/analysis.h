/* SPDX-License-Identifier: BSD-3-Clause */
/* analysis.h - a feature's own part of a merge, such as the timeline or the waits. It is written
 * once, for any team. Any function may be NULL. What an analysis adds must not depend on the team,
 * on the order in which workers reach the inputs, nor on the numbers of frames, modules and merged
 * metrics, which do. It keeps in memory at most a summary of each process. */
#pragma once

#include "hpcprof/merge.h"
#include "hpcprof/notes.h"
#include "lib/measurement/clock.h"

/* One process, as it was merged. Each array maps its numbers to this member's merged ones. */
struct merged_input {
    size_t input;
    const struct measurement *file;
    /* By node. Set for all that have a cost, are named in a table, or lead to one that does. */
    const uint32_t *frames;
    const uint32_t *modules, *metrics;
    struct notes *notes;
};

/* The merged profile, before it is written. Its contexts, threads and metrics are in place. */
struct outcome {
    const struct team *team;
    const struct options *options;
    const struct inputs *inputs;
    struct merged *merged;
    struct profile *profile;
    struct database db; /* the profile, as it was after the last analysis settled */
    /* By this member's merged numbers. */
    uint32_t *line_of_frame;    /* for frames that have a cost or are named in a table */
    uint32_t *metric_of_merged; /* DATABASE_NONE for one with no cost */
    /* By input. */
    uint32_t *process_of_input;      /* DATABASE_NONE for a file that could not be read */
    uint32_t *first_thread_of_input; /* and one more; threads are in their measurement's order */
    struct process_clock *clocks;
    struct shelf rows; /* for batches */
};

/* One process, as it is written. */
struct emission {
    const struct outcome *outcome;
    size_t input;
    uint32_t process, first_thread;
    struct batch *batch;
    uint32_t *texts; /* by handle */
    VEC(struct charge {
        uint32_t thread;
        struct db_value value;
    })
    charges;
};

struct analysis {
    /* Returns the state that the others are given. */
    void *(*begin)(const struct team *team, const struct inputs *inputs,
                   const struct options *options);
    /* On a worker, before a process is merged. It may change the nodes, metrics and costs. */
    void (*prepare)(void *state, struct measurement *file, struct notes *notes);
    /* On a worker, after that. This and the next three are left out of a dry run. */
    int (*collect)(void *state, const struct merged_input *input, struct error *err);
    /* COLLECTIVE, though it may fail on one member after its last collective call. It finds what
     * concerns all processes together, and on the leader may add to the profile. */
    int (*settle)(void *state, struct outcome *outcome, struct error *err);
    /* On a worker, for each process that this member collected. `own` is what `collect` put in the
     * notes' bytes. */
    int (*emit)(void *state, struct emission *emission, struct cursor own, struct error *err);
    /* As `settle`, once all are emitted. It may add only rows and their strings. */
    int (*conclude)(void *state, struct outcome *outcome, struct error *err);
    void (*free)(void *state);
};

void analyses_begin(const struct team *team, const struct inputs *inputs,
                    const struct options *options);
void analyses_prepare(struct measurement *file, struct notes *notes);
int analyses_collect(const struct merged_input *input, struct error *err);
int analyses_settle(struct outcome *outcome, struct error *err); /* COLLECTIVE */
int analyses_emit(struct emission *emission, struct cursor notes, struct error *err);
int analyses_conclude(struct outcome *outcome, struct error *err); /* COLLECTIVE */
void analyses_free(void);

/* What follows the analyses' parts of a process's notes. */
struct cursor analyses_skip(struct cursor notes);

/* On the leader: the profile's metric of this name, added if need be. */
uint32_t outcome_metric(struct outcome *outcome, const struct measurement_metric *metric);

static inline uint32_t emission_text(const struct emission *emission, uint32_t handle)
{
    return emission->texts[handle];
}

/* Adds to a cost on a line context. The thread counts within the process. */
static inline void emission_charge(struct emission *emission, uint32_t thread, uint32_t context,
                                   uint32_t metric, double value)
{
    vec_push(&emission->charges, (struct charge){thread, {context, metric, value}});
}
