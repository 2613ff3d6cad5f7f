/* SPDX-License-Identifier: BSD-3-Clause */
/* tree.h - the merged tree of addresses, with its modules and metrics. A process is added to it,
 * and so is another member's tree.
 * Holds: all are numbered in the order that they
 * happened to arrive, so nothing that is written may depend on those numbers. */
#pragma once

#include "hpcprof/team/team.h"
#include "lib/base/intern.h"
#include "lib/measurement/measurement.h"

struct merged_metric {
    struct measurement_metric metric;
    uint64_t samples;
    bool has_cost;
    uint64_t first_seen; /* the input's position, then the metric's in that input */
};

enum frame_use {
    USE_NONE,
    USE_CALLER,
    USE_SAMPLED, /* it needs a line context */
};

struct merged_tree {
    VEC(struct measurement_node) frames;    /* parents first */
    VEC(uint8_t) uses;                      /* by frame */
    VEC(uint64_t) samples;                  /* by frame */
    VEC(struct measurement_module) modules; /* one for each build id */
    struct index frame_index, module_index;
    VEC(struct merged_metric) metrics;
    struct strtab texts; /* all that the notes hold */
};

/* What is added. Nodes of no use are left out. */
struct tree_part {
    VIEW(struct measurement_node) nodes;
    VIEW(uint8_t) uses;
    VIEW(uint64_t) samples;
    VIEW(struct measurement_module) modules;
    VIEW(struct merged_metric) metrics;
};

typedef VEC(uint32_t) number_map;

/* From one tree's numbers to another's. */
struct renumbering {
    number_map frames, modules, metrics;
};

/* None stays none, which is also DATABASE_NONE. */
static inline uint32_t renumber(const uint32_t *numbers, uint64_t number_or_none)
{
    return number_or_none == MEASUREMENT_NONE ? MEASUREMENT_NONE : numbers[number_or_none];
}

/* Returns where the part's nodes, modules and metrics went. Workers may call it at once. */
struct renumbering tree_add(struct merged_tree *tree, const struct tree_part *part);

/* COLLECTIVE. Adds every tree to its parent's, and so all to the leader's. Returns the leader's
 * numbers for this one's. */
struct renumbering tree_reduce(struct merged_tree *tree, const struct team *team);

void renumbering_free(struct renumbering *numbers);

/* An order of modules that does not depend on who read them first. */
int tree_compare_modules(const struct measurement_module *a, const struct measurement_module *b);
