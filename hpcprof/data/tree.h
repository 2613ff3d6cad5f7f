/* SPDX-License-Identifier: BSD-3-Clause */
/* tree.h - the root <data objects>, which is added after the profile's other roots.
 * Under it, each object is the path that allocated it, and seems to call the functions that use it.
 * It has metrics of its own, so nothing is counted twice. */
#pragma once

#include "hpcprof/data/objects.h"

struct data_tree {
    struct profile *profile;
    /* Contexts with no `end`, in order of arrival. Parents are branches too. */
    INTERNED(struct db_context) branches;
    INTERNED(struct db_scope) scopes; /* those added to the profile's, from `first_scope` */
    uint32_t first_scope;
    uint32_t *copy_of_context; /* a branch plus 1, for each of the profile's contexts */
    uint32_t *position;        /* each branch's context, after data_tree_finish */
};

void data_tree_begin(struct data_tree *out, struct profile *profile);

/* Each returns a branch that is a line. A NULL key stands for what is attributed to no object. */
uint32_t data_tree_add_object(struct data_tree *tree, const struct object_key *key);
uint32_t data_tree_add_use(struct data_tree *tree, uint32_t object_branch, uint32_t line_context);

void data_tree_finish(struct data_tree *tree);
void data_tree_free(struct data_tree *tree);
