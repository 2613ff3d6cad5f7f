/* SPDX-License-Identifier: BSD-3-Clause */
/* preorder.h - numbers a forest in preorder, in linear time and without recursion. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct preorder {
    uint32_t *position, *subtree_size; /* by node */
};

/* A node's parent has a lower index, or is DATABASE_NONE. `sequence` lists every node once, and
 * siblings keep the order that they have in it; NULL stands for their own order. */
struct preorder preorder_number(const uint32_t *parents, const uint32_t *sequence, size_t count);
void preorder_free(struct preorder *order);
