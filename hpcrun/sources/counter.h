/* SPDX-License-Identifier: BSD-3-Clause */
/* counter.h - what a thread keeps for the events that perf counts. */
#pragma once

#include "hpcrun/sources/perf.h"

/* By an event's `first_counter` plus the number of its term. */
struct counters {
    struct perf_event perf[MAX_COUNTERS];
    struct reading readings[MAX_COUNTERS]; /* as far as they have been charged */
};

struct counter_state {
    double credit; /* a fraction not yet charged, or what subtracted terms are still owed */
    uint64_t last_sample_ns;
    bool was_closed;         /* by the program, and that has been reported */
    bool fired;              /* in this sample */
    struct reading reported; /* to the process's sums, under the thread's lock */
};

/* Writes the table `event`, which says how far each counter can be trusted. */
extern const struct part counter_part;
