/* SPDX-License-Identifier: BSD-3-Clause */
/* timeline.h - when each thread's samples were taken: all of them with -t, else ever fewer.
 * Owner:   whoever may charge the thread's tree.
 * Signals: safe.
 * Holds:   the weights that are kept add up to what was charged, within one entry. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/measurement/format.h"

struct timeline_metric {
    uint64_t total;      /* charged so far */
    uint64_t credit;     /* not yet worth an entry */
    int64_t rounding;    /* what was lost by reusing weights */
    uint64_t weights[2]; /* last written: in user mode, and in the kernel */
};

struct thread_timeline_state {
    uint64_t ticks; /* these three as last written */
    uint32_t metric, cpu;
    uint32_t metrics_in_use;
    uint64_t sample_count;
    uint32_t discards; /* of the thread's rows, as last seen */
    bool is_thinned;
    struct timeline_metric metrics[MEASUREMENT_MAX_METRICS];
};

struct timeline_point {
    uint64_t time_ns, value;
    uint32_t node, metric, cpu;
    bool in_kernel;
};

struct thread;

/* sample_charge does this. Call it for a cost that is charged to a node in some other way. */
void timeline_add(struct thread *thread, const struct timeline_point *point);

extern const struct part timeline_part;
