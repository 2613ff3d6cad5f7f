/* SPDX-License-Identifier: BSD-3-Clause */
/* change_tree.h - a comparison's call paths as the rows of one tree. It opens by itself as far as
 * the functions that changed most. */
#pragma once

#include "hpcview/model/changes.h"

struct change_tree {
    const struct changes *changes;
    /* The callees of path `p` are from `first_callee[p]` until before the next path's. The roots
     * follow the last path's. */
    uint32_t *first_callee, *callees;
};

struct change_row {
    uint32_t path, depth;
    bool has_callees, is_open;
};

typedef VEC(struct change_row) change_rows;

/* `changes` must outlive it. */
void change_tree_init(struct change_tree *out, const struct changes *changes);
void change_tree_free(struct change_tree *tree);

/* In preorder, the most changed first, without paths under a thousandth of the total on both
 * sides. `toggled`, unless NULL, lists those that the user opened or closed, as in "3,17". */
change_rows change_tree_rows(const struct change_tree *tree, const char *toggled);
