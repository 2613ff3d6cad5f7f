/* SPDX-License-Identifier: BSD-3-Clause */
/* loops.h - the loop nesting forest of a directed graph, irreducible or not.
 * A loop is known by its header, the node at which a depth-first search first enters it.
 * A worker keeps one and reuses its memory. All zeros is an empty one. */
#pragma once

#include "hpcstruct/graph.h"
#include "hpcstruct/span.h"

enum loop_state {
    LOOP_UNSEEN,
    LOOP_ON_PATH,
    LOOP_LEFT
};

struct loop_node {
    uint32_t outer; /* the header of the innermost loop around it, other than its own; or NONE */
    uint32_t edges; /* a list: those that wait here, and once it is left, those that enter it */
    uint32_t next_edge;
    uint8_t state; /* enum loop_state */
    bool is_header;
};

struct loop_link {
    uint32_t from, next;
};

struct loops {
    VEC(struct loop_node) nodes;
    VEC(uint32_t) headers; /* each after those around it */

    struct adjacency successors;
    VEC(struct loop_link) links; /* for each of those edges */
    VEC(uint32_t) path;
    VEC(uint32_t) above;  /* leads from a node to its nearest ancestor on the path */
    VEC(uint32_t) merged; /* leads to the header of its outermost loop so far */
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
