/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/graph.h"

#include <string.h>

void adjacency_build(struct adjacency *out, const struct edges *edges, uint32_t node_count,
                     enum direction direction)
{
    vec_reserve(&out->first, (size_t)node_count + 1);
    vec_reserve(&out->nodes, edges->list.count);
    uint32_t *first = out->first.at;
    memset(first, 0, ((size_t)node_count + 1) * sizeof *first);
    for (size_t i = 0; i < edges->list.count; i++)
        first[direction == SUCCESSORS ? edges->list.at[i].from : edges->list.at[i].to]++;
    for (uint32_t node = 0; node < node_count; node++)
        first[node + 1] += first[node];
    for (size_t i = edges->list.count; i--;) {
        struct edge edge = edges->list.at[i];
        if (direction == SUCCESSORS)
            out->nodes.at[--first[edge.from]] = edge.to;
        else
            out->nodes.at[--first[edge.to]] = edge.from;
    }
}

void adjacency_free(struct adjacency *adjacency)
{
    vec_free(&adjacency->first);
    vec_free(&adjacency->nodes);
}
