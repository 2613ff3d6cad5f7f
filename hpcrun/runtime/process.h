/* SPDX-License-Identifier: BSD-3-Clause */
/* process.h - the measured process: who it is, and how its measurement begins and ends. */
#pragma once

#include <stdatomic.h>
#include <ucontext.h>

#include "hpcrun/settings.h"
#include "lib/measurement/measurement.h"

struct process {
    struct settings settings;
    const char *directory;
    struct measurement_identity identity;
    uint64_t start_monotonic_ns;
    uint64_t spent_user_ns, spent_system_ns, spent_children_ns; /* before this measurement */
    uint64_t main_addr;
    uint32_t metric_count; /* the events come first, in order */
    struct measurement_metric metrics[MEASUREMENT_MAX_METRICS];
    atomic_bool stopped; /* for good, after a failure */
};

extern struct process process;

/* While parts start: declares a metric that a part charges itself. Returns its number. */
uint32_t process_add_metric(const char *name, enum metric_unit unit);

/* False before the runtime starts, and in a child of vfork or of a raw clone, which shares or
 * copies our state but must not act on it. Signal-safe; one system call. */
bool process_is_measured(void);

/* Starts the runtime, if another library's constructor has come before its own. */
void process_start_early(void);

/* Writes everything out with the way that the process is ending. `interrupted` is where a signal
 * found this thread, or NULL. Signal-safe. */
void process_end(enum process_state state, int code, const ucontext_t *interrupted);

/* The end did not come after all. */
void process_resume(void);

/* Fills in the elapsed time, CPU time and peak memory. Signal-safe. */
void process_read_usage(struct measurement_status *out);
