/* SPDX-License-Identifier: BSD-3-Clause */
/* run_costs.h - what one run brings to a comparison: a cost for each context, and its precision.
 * The database must outlive it. */
#pragma once

#include "hpcview/model/profile.h"

/* A cost that has no context. */
struct named_cost {
    const char *name;
    double cost;
};

struct run_costs {
    const struct database *db;
    uint32_t metric;
    double *own; /* by context, without its children's */
    VEC(struct named_cost) unplaced;
    double sample;       /* what one sample is worth */
    float *coarseness;   /* by context: what its samples stand for, over `sample` */
    bool total_is_known; /* so that sampling only shares it out */
    uint32_t ranks;      /* that were measured and selected */
    uint32_t threads;    /* that worked, in all processes */
    bool lacks_threads;  /* as in health.h, so that those two numbers say nothing */
    bool lacks_ranks;
    bool is_incomplete; /* a rank is missing, or ended early */
    double seconds;     /* elapsed, in the longest process */
    double queued;      /* the share of their runnable time in which those threads had no CPU */
    double gap;         /* the share of the CPU time by which its samples fell short */
    double left_out;    /* of the cost: starting and ending MPI */
};

/* The metric as it was measured. */
void run_costs_plain(struct run_costs *out, const struct database *db, uint32_t metric);

/* The metric in the threads that worked. CPU time gains the time for which they waited or slept, so
 * that each second of each thread is there once. docs/compare.md defines it. */
void run_costs_of_workers(struct run_costs *out, const struct database *db, uint32_t metric);

/* The waiting in those costs, on the code that caused it. */
void run_costs_of_blame(struct run_costs *out, const struct database *db, uint32_t metric);

/* Sets `coarseness` from the timeline and the mean `gap` of the other runs that are compared. It
 * fails only if the timeline is damaged. */
int run_costs_weigh(struct run_costs *run, double gap_of_others, struct error *err);

void run_costs_scale(struct run_costs *run, double factor);
void run_costs_free(struct run_costs *run);
