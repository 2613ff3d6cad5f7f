/* SPDX-License-Identifier: BSD-3-Clause */
/* store.h - one process's rows in the tables about data objects, and its costs in their tree. */
#pragma once

#include "hpcprof/data/sightings.h"

/* An object's figures, summed over processes. */
struct object_sums {
    uint64_t bytes, unseen, pages;
    uint64_t amounts[METRIC_FIRST_TOUCH];
    uint64_t owners; /* processes in which it has a size */
};

struct store {
    struct sightings sightings; /* this member's */
    uint32_t size_metric;
    struct object_sums *sums; /* by object */
};

/* On the leader, for the strings that the rows need. */
void store_add_names(struct profile *profile);

/* On a worker. */
void store_process(struct store *store, const struct gathered *process, struct emission *emission);
