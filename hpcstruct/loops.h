/* SPDX-License-Identifier: BSD-3-Clause */
/* loops.h - the loop nesting forest of a directed graph, irreducible or not.
 * A loop is known by its header, the node at which a depth-first search first enters it.
 * A worker keeps one and reuses its memory. All zeros is an empty one. */
#pragma once

#include "hpcstruct/graph.h"
#include "hpcstruct/span.h"

struct loop_node {
    uint32_t outer; /* the header of the innermost loop around it, other than its own; or NONE */
    uint32_t depth; /* on the search's path, from 1; 0 when off it */
    uint32_t next_edge;
    bool is_header, visited;
};

struct loops {
    VEC(struct loop_node) nodes;
    VEC(uint32_t) headers; /* each after those around it */
    struct adjacency successors;
    VEC(uint32_t) path;
};

/* The search starts at `entry`, and then at each node that is left. */
void loops_find(struct loops *loops, const struct edges *edges, uint32_t node_count,
                uint32_t entry);
void loops_free(struct loops *loops);

/* The header of the innermost loop that holds the node, or NONE. */
static inline uint32_t loops_innermost(const struct loops *loops, uint32_t node)
{
    return loops->nodes.at[node].is_header ? node : loops->nodes.at[node].outer;
}
