/* SPDX-License-Identifier: BSD-3-Clause */
/* merge.h - reads each process file once, into one tree of addresses. Threads' costs go to a
 * scratch file, so memory follows the merged tree. Holds: frames, modules and metrics are numbered
 * in the order that workers happened to reach them, so nothing that is written may depend on those
 * numbers. */
#pragma once

#include <stdio.h>

#include "hpcprof/inputs.h"
#include "lib/base/intern.h"

struct merged_metric {
    struct measurement_metric metric;
    uint64_t samples;
    bool has_cost;
    uint64_t first_seen; /* the input's position, then the metric's in that input */
};

struct merged_thread {
    uint32_t number, tid;
    char name[17];
    uint64_t cpu_ns;
    uint32_t last_frame; /* or MEASUREMENT_NONE */
    /* Its part of the scratch file: db_value records, whose `context` is a frame. */
    uint64_t first_value, value_count;
};

struct merged_process {
    char *failure; /* why it could not be read; then nothing else is set */
    struct measurement_status status;
    uint64_t ignored_bytes;
    VEC(struct merged_thread) threads;
};

struct merged {
    INTERNED(struct measurement_node) frames; /* parents first */
    VEC(bool) is_sampled;                     /* by frame: it needs a line context */
    VEC(uint64_t) samples;                    /* by frame */
    VEC(struct measurement_module) modules;   /* one for each build id */
    struct index module_index;
    VEC(struct merged_metric) metrics;
    VEC(struct merged_process) processes; /* as the inputs */
    FILE *scratch;
    uint64_t value_count;
};

/* Takes over the scratch file. Free the result in any case. */
int merge_inputs(struct merged *out, const struct inputs *inputs, FILE *scratch, int jobs,
                 struct error *err);
void merged_free(struct merged *merged);

/* Many threads may call this at once. */
int merged_read_values(const struct merged *merged, const struct merged_thread *thread,
                       struct db_value *values, struct error *err);

/* An order of modules that does not depend on who read them first. */
int merged_compare_modules(const struct measurement_module *a, const struct measurement_module *b);
