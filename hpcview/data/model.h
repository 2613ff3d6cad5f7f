/* SPDX-License-Identifier: BSD-3-Clause */
/* model.h - a run's data objects, and one metric's cost by object and by loop. Nothing here prints.
 */
#pragma once

#include "hpcview/model/profile.h"
#include "lib/database/data_tables.h"
#include "lib/database/tables.h"

struct data_cost {
    double value, local, remote;
};

static inline void data_cost_add(struct data_cost *sum, struct data_cost cost)
{
    sum->value += cost.value;
    sum->local += cost.local;
    sum->remote += cost.remote;
}

struct data_object {
    uint32_t id, context;
    uint32_t site; /* a line of the ordinary tree that allocated it, or DATABASE_NONE */
    const char *kind, *name;
    double bytes, allocated, calls, leaked, peak_live, pages, unseen;
    struct data_cost cost;
};

/* A row of data_cost. */
struct data_use {
    uint32_t object; /* or DATABASE_NONE */
    uint32_t context, thread;
    struct data_cost cost;
    size_t row;
};

typedef VEC(struct data_use) data_uses;

struct data {
    const struct profile *profile;
    const struct database *db;
    bool is_measured, is_exact;
    double page_size, numa_nodes, lost_faults, untracked_blocks;
    double largest_peak;             /* of any one process */
    struct data_object all;          /* the sums */
    VEC(struct data_object) objects; /* by id */
    data_uses uses, touches;         /* in the profile's metric, and in pages touched first */
    double attributed, estimated;    /* of the profile's total; the second is part of the first */
};

void data_load(struct data *out, const struct profile *profile);
void data_free(struct data *data);

/* The innermost loop around a line within its function, or else that function or inlined one. */
uint32_t data_loop_of(const struct profile *profile, uint32_t context);

enum data_grouping {
    BY_OBJECT,
    BY_LOOP, /* `context` becomes the loop */
    BY_PATH, /* likewise, and apart on each call path */
    BY_FUNCTION,
    BY_THREAD,
};

/* Sums those that `wanted` accepts, the largest first. Each sum has its first member's fields. */
data_uses data_group(const struct data *data, const data_uses *uses, enum data_grouping grouping,
                     bool (*wanted)(const struct data *, const struct data_use *, uint32_t),
                     uint32_t argument);

bool data_is_of_object(const struct data *data, const struct data_use *use, uint32_t object);
bool data_is_in_loop(const struct data *data, const struct data_use *use, uint32_t loop);

/* Whether the metric is one of memory or I/O, in which few samples are no reason for doubt. */
bool data_metric_is_counted(const struct profile *profile);

/* An object matters by its share of the cost, of the peak, or with less weight, of the leaks. */
double data_importance(const struct data *data, const struct data_object *object);

/* A copy of the objects, the most important first. The caller frees it. */
struct data_object *data_rank_objects(const struct data *data);

#define TOUCH_PARTS 64

/* What one thread touched first of an object. */
struct touch_map {
    double shares[TOUCH_PARTS]; /* of the pages that its process touched in each part of a block */
    uint64_t nodes;             /* a bit for each NUMA node that the pages went to */
};

struct touch_map data_touch_map(const struct data *data, uint32_t object, uint32_t thread);
