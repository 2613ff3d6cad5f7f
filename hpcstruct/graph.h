/* SPDX-License-Identifier: BSD-3-Clause */
/* graph.h - a directed graph as a list of edges, and as each node's neighbours. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/base/alloc.h"

struct edge {
    uint32_t from, to;
};

struct edges {
    VEC(struct edge) list;
};

/* Node n's are `nodes` from first[n] up to first[n + 1], in the order of the edges. */
struct adjacency {
    VEC(uint32_t) first, nodes;
};

enum direction {
    SUCCESSORS,
    PREDECESSORS
};

/* Reuses the memory of `out`, which may be all zeros. */
void adjacency_build(struct adjacency *out, const struct edges *edges, uint32_t node_count,
                     enum direction direction);
void adjacency_free(struct adjacency *adjacency);

static inline bool adjacency_is_empty(const struct adjacency *adjacency, uint32_t node)
{
    return adjacency->first.at[node] == adjacency->first.at[node + 1];
}
