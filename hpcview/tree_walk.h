/* SPDX-License-Identifier: BSD-3-Clause */
/* tree_walk.h - the rows of a view that a tree's options leave in sight, in the order shown. */
#pragma once

#include "hpcview/model/ratios.h"
#include "hpcview/tree.h"

struct tree_level {
    uint32_t next, end; /* its rows that are still to come */
    size_t parent;
};

struct tree_walk {
    const struct tree_options *options;
    struct view view;
    VEC(struct tree_level) levels;
    size_t shown, too_small, too_deep;
};

struct tree_entry {
    const struct view_row *row; /* valid until the next */
    size_t number, parent;      /* places among the rows shown */
    size_t depth;
    struct ratio_values ratios;
    bool is_cut; /* the depth limit hides its children */
};

void tree_walk_begin(struct tree_walk *out, const struct profile *profile,
                     const struct tree_options *options);
bool tree_walk_next(struct tree_walk *walk, struct tree_entry *out);
void tree_walk_free(struct tree_walk *walk);

void tree_print_json(FILE *out, struct tree_walk *walk);
