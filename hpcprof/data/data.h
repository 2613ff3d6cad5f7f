/* SPDX-License-Identifier: BSD-3-Clause */
/* data.h - the analysis of allocations, first touch and cost by data object.
 * charge.c turns a process's tables into costs, gather.c keeps what the objects need, sightings.c
 * lists the distinct origins and uses of all processes, objects.c merges those into objects, tree.c
 * gives them a root in the tree, and store.c fills the tables. */
#pragma once

#include "hpcprof/analysis.h"
#include "lib/database/data_tables.h"
#include "lib/measurement/data_format.h"

extern const struct analysis data_analysis;

/* The metrics that this analysis adds, and which it charges to the allocating or touching code. */
enum data_metric {
    METRIC_ALLOCATED,
    METRIC_CALLS,
    METRIC_LEAKED,
    METRIC_PEAK_LIVE,
    METRIC_FIRST_TOUCH,
    DATA_METRICS
};

extern const struct measurement_metric data_metrics[DATA_METRICS];

/* In these, a thread counts within its process, and the other numbers are the merged ones. */
struct gathered_origin {
    uint32_t kind, thread;
    uint32_t frame, module;
    uint64_t addr, largest, unseen;
    uint64_t amounts[METRIC_FIRST_TOUCH];
    uint32_t sighting; /* here and below, set by sightings_add */
};

struct gathered_touch {
    uint32_t origin; /* an index, or DATABASE_NONE */
    uint32_t thread, frame, part, cpu, sighting;
    int32_t numa_node;
    uint64_t pages;
};

struct gathered_access {
    uint32_t origin, thread, frame, metric;
    uint32_t sighting; /* or DATABASE_NONE, if it has no value */
    uint8_t is_precise, distance, source;
    uint64_t samples, latency;
    double value;
};

struct live_point {
    uint64_t time_ns, bytes, highest;
};

struct gathered {
    bool is_measured;
    uint64_t facts[DATA_PROCESS_UNTRACKED + 1];
    uint32_t metrics[DATA_METRICS];
    VEC(struct gathered_origin) origins;
    VEC(struct gathered_touch) touches;
    VEC(struct gathered_access) accesses;
    VEC(struct live_point) curve;
};

/* The last row of each origin, in order of id. The caller frees the result. */
typedef VEC(size_t) row_list;
row_list data_last_rows(const struct measurement_table *origins);

/* What an origin's row is worth in each metric before METRIC_FIRST_TOUCH. */
void data_amounts(uint64_t *amounts, const uint64_t *row, const struct measurement *file);

void data_charge(struct measurement *file);
void data_gather(struct gathered *out, const struct merged_input *input);
void gathered_pack(parcel *out, const struct gathered *gathered);
void gathered_unpack(struct gathered *out, struct cursor in);
void gathered_free(struct gathered *gathered);
