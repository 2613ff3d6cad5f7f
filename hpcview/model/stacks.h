/* SPDX-License-Identifier: BSD-3-Clause */
/* stacks.h - the call paths of a profile by function name alone, as flame graphs take them. Loops,
 * lines and call sites are merged away, and so are the plain roots. */
#pragma once

#include "hpcview/model/profile.h"

struct stack_node {
    uint32_t parent; /* a lower index, or DATABASE_NONE */
    uint32_t name;
    double self;
};

typedef VEC(struct stack_node) stack_tree;

stack_tree stacks_merge(const struct profile *profile);
