/* SPDX-License-Identifier: BSD-3-Clause */
/* hpctrace.h - writes the trace files that hpcviewer reads into the staging directory. */
#pragma once

#include <string.h>

#include "lib/database/grid.h"
#include "lib/database/timeline.h"

#define HPCTRACE_NO_ACTIVITY "<no activity>"

/* Whether a placeholder of that name means that nothing ran. */
static inline bool hpctrace_names_gap(const char *name)
{
    return !strcmp(name, HPCTRACE_NO_ACTIVITY) || !strcmp(name, "<no thread>");
}

struct hpctrace {
    struct grid grid;
    uint32_t metric;           /* the one whose samples are drawn */
    double ns_per_unit;        /* of that metric; 0 if it is no time, so that gaps cannot be told */
    uint32_t idle_context;     /* the line within HPCTRACE_NO_ACTIVITY */
    uint64_t start_ns, end_ns; /* over all files; 0 until there is one */
    size_t threads_left_out;   /* beyond the grid's last column */
};

/* The `it` of a line's element in experiment.xml. */
static inline uint32_t hpctrace_id(uint32_t context)
{
    return context + 1;
}

int hpctrace_write_thread(struct hpctrace *traces, size_t thread, db_samples samples,
                          struct error *err);

/* The TraceDBTable of experiment.xml. */
void hpctrace_write_table(FILE *out, uint64_t start_ns, uint64_t end_ns);
