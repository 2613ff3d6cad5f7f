/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/preorder.h"

#include "lib/base/alloc.h"
#include "lib/database/database.h"

struct preorder preorder_number(const uint32_t *parents, const uint32_t *sequence, size_t count)
{
    uint32_t *size = alloc_to_fill(count, sizeof *size);
    for (size_t i = count; i--;) {
        size[i]++;
        if (parents[i] != DATABASE_NONE)
            size[parents[i]] += size[i];
    }

    /* First each node's position among its parent's descendants, then in the whole. */
    uint32_t *position = alloc_to_fill(count, sizeof *position);
    uint32_t *filled = alloc_to_fill(count + 1, sizeof *filled);
    for (size_t i = 0; i < count; i++) {
        uint32_t node = sequence ? sequence[i] : (uint32_t)i;
        uint32_t *before = &filled[parents[node] == DATABASE_NONE ? count : parents[node]];
        position[node] = *before;
        *before += size[node];
    }
    free(filled);
    for (size_t i = 0; i < count; i++)
        if (parents[i] != DATABASE_NONE)
            position[i] += position[parents[i]] + 1;
    return (struct preorder){position, size};
}

void preorder_free(struct preorder *order)
{
    free(order->position);
    free(order->subtree_size);
}
