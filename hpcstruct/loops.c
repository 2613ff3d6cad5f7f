/* SPDX-License-Identifier: BSD-3-Clause */
/* One depth-first search, by the method of Wei, Mao, Zou and Chen (SAS 2007): each node keeps a
 * chain of the headers around it, ordered by their depth on the search's path. */
#include "hpcstruct/loops.h"

/* Weaves `header` and its chain into the chain of `node`. */
static void add_header(struct loop_node *nodes, uint32_t node, uint32_t header)
{
    while (header != NONE && node != header) {
        uint32_t outer = nodes[node].outer;
        if (outer == NONE || nodes[outer].depth < nodes[header].depth) {
            nodes[node].outer = header;
            node = header;
            header = outer;
        } else {
            node = outer;
        }
    }
}

static void follow_visited(struct loop_node *nodes, uint32_t from, uint32_t to)
{
    if (nodes[to].depth)
        nodes[to].is_header = true;
    /* Headers that have left the path are those of loops that this edge enters from the side. */
    while (to != NONE && !nodes[to].depth)
        to = nodes[to].outer;
    add_header(nodes, from, to);
}

static void enter(struct loops *loops, uint32_t node)
{
    loops->path.at[loops->path.count++] = node;
    loops->nodes.at[node].visited = true;
    loops->nodes.at[node].depth = loops->path.count;
}

static void search(struct loops *loops, uint32_t root)
{
    struct loop_node *nodes = loops->nodes.at;
    for (enter(loops, root); loops->path.count;) {
        uint32_t node = loops->path.at[loops->path.count - 1];
        if (nodes[node].next_edge < loops->successors.first.at[node + 1]) {
            uint32_t to = loops->successors.nodes.at[nodes[node].next_edge++];
            if (nodes[to].visited)
                follow_visited(nodes, node, to);
            else
                enter(loops, to);
            continue;
        }
        nodes[node].depth = 0;
        if (nodes[node].is_header)
            vec_push(&loops->headers, node);
        if (--loops->path.count)
            add_header(nodes, loops->path.at[loops->path.count - 1], nodes[node].outer);
    }
}

void loops_find(struct loops *loops, const struct edges *edges, uint32_t node_count, uint32_t entry)
{
    adjacency_build(&loops->successors, edges, node_count, SUCCESSORS);
    vec_reserve(&loops->nodes, node_count);
    vec_reserve(&loops->path, node_count);
    loops->nodes.count = node_count;
    loops->headers.count = 0;
    for (uint32_t i = 0; i < node_count; i++)
        loops->nodes.at[i] =
            (struct loop_node){.outer = NONE, .next_edge = loops->successors.first.at[i]};
    search(loops, entry);
    for (uint32_t i = 0; edges->list.count && i < node_count; i++)
        if (!loops->nodes.at[i].visited)
            search(loops, i);

    uint32_t *headers = loops->headers.at; /* inner ones were finished first */
    for (size_t low = 0, high = loops->headers.count; low + 1 < high; low++, high--) {
        uint32_t header = headers[low];
        headers[low] = headers[high - 1];
        headers[high - 1] = header;
    }
}

void loops_free(struct loops *loops)
{
    vec_free(&loops->nodes);
    vec_free(&loops->headers);
    vec_free(&loops->path);
    adjacency_free(&loops->successors);
}
