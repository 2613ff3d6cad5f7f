/* SPDX-License-Identifier: BSD-3-Clause */
/* analysis.h - a feature's own part of a merge, such as the timeline or the waits.
 * Any function may be NULL. What an analysis adds must not depend on the order in which workers
 * reach the inputs, nor on the numbers of frames, modules and merged metrics, which do. */
#pragma once

#include "hpcprof/merge.h"
#include "lib/database/tables.h"
#include "lib/measurement/clock.h"

/* One process, as it was merged. Each array maps its numbers to the merged ones. */
struct merged_input {
    size_t input;
    const struct measurement *file;
    /* By node. Set for all that have a cost, are named in a table, or lead to one that does. */
    const uint32_t *frames;
    const uint32_t *modules, *metrics;
};

/* The merged profile, before it is written. Its contexts, threads and metrics are in place. */
struct outcome {
    struct profile *profile;
    const struct inputs *inputs;
    const struct merged *merged;
    const struct options *options;
    const uint32_t *line_of_frame;   /* for frames that have a cost or are named in a table */
    uint32_t *metric_of_merged;      /* DATABASE_NONE for one with no cost */
    uint32_t *process_of_input;      /* DATABASE_NONE for a file that could not be read */
    uint32_t *first_thread_of_input; /* its threads follow in the order of its measurement's */
    struct process_clock *clocks;    /* by input */
    VEC(struct late_value {
        uint32_t thread;
        struct db_value value;
    })
    late_values;
};

struct analysis {
    /* Returns the state that the others are given. */
    void *(*begin)(const struct inputs *inputs, const struct options *options);
    /* On a worker, before a process is merged. It may change the nodes, metrics and costs. */
    void (*prepare)(void *state, size_t input, struct measurement *file);
    /* On a worker, after that. Several run at once. */
    int (*collect)(void *state, const struct merged_input *input, struct error *err);
    /* On the main thread, with the staging directory open. Not on a dry run. */
    int (*finish)(void *state, struct outcome *outcome, struct error *err);
    void (*free)(void *state);
};

void analyses_begin(const struct inputs *inputs, const struct options *options);
void analyses_prepare(size_t input, struct measurement *file);
int analyses_collect(const struct merged_input *input, struct error *err);
int analyses_finish(struct outcome *outcome, struct error *err);
void analyses_free(void);

/* The profile's metric of this name, added if need be. Add one only if it will have a cost. */
uint32_t outcome_metric(struct outcome *outcome, const struct measurement_metric *metric);

/* Adds to a thread's cost on a line context. */
void outcome_charge(struct outcome *outcome, uint32_t thread, uint32_t context, uint32_t metric,
                    double value);
