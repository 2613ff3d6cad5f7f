/* SPDX-License-Identifier: BSD-3-Clause */
/* Havlak's loops, in one depth-first search and nearly linear time, after Ramalingam (TOPLAS 1999).
 * When the search leaves a node that edges lead back to, its loop is found by walking backwards
 * from them, and from then on counts as one node. An edge is of no use to that walk until both its
 * ends are below the header, so it waits at the deepest node of the path that is above both. */
#include "hpcstruct/loops.h"

static uint32_t find_root(uint32_t *links, uint32_t node)
{
    for (; links[node] != node; node = links[node])
        links[node] = links[links[node]];
    return node;
}

static void push_edge(struct loops *loops, uint32_t *list, uint32_t edge)
{
    loops->links.at[edge].next = *list;
    *list = edge;
}

static uint32_t pop_edge(struct loops *loops, uint32_t *list)
{
    uint32_t edge = *list;
    if (edge != NONE)
        *list = loops->links.at[edge].next;
    return edge;
}

static void gather_loop(struct loops *loops, uint32_t header, uint32_t unwalked)
{
    struct loop_node *nodes = loops->nodes.at;
    nodes[header].is_header = true;
    vec_push(&loops->headers, header);
    for (uint32_t edge; (edge = pop_edge(loops, &unwalked)) != NONE;) {
        uint32_t member = find_root(loops->merged.at, loops->links.at[edge].from);
        if (member == header)
            continue;
        nodes[member].outer = loops->merged.at[member] = header;
        while ((edge = pop_edge(loops, &nodes[member].edges)) != NONE)
            push_edge(loops, &unwalked, edge);
    }
}

/* Each edge that waited here leads back to the node, or is handed to what it enters. */
static void leave(struct loops *loops, uint32_t node)
{
    struct loop_node *nodes = loops->nodes.at;
    uint32_t back_edges = NONE;
    for (uint32_t edge; (edge = pop_edge(loops, &nodes[node].edges)) != NONE;) {
        uint32_t to = find_root(loops->merged.at, loops->successors.nodes.at[edge]);
        push_edge(loops, to == node ? &back_edges : &nodes[to].edges, edge);
    }
    if (back_edges != NONE)
        gather_loop(loops, node, back_edges);
    nodes[node].state = LOOP_LEFT;
    if (--loops->path.count)
        loops->above.at[node] = loops->path.at[loops->path.count - 1];
}

static void enter(struct loops *loops, uint32_t node)
{
    loops->path.at[loops->path.count++] = node;
    loops->nodes.at[node].state = LOOP_ON_PATH;
}

static void search(struct loops *loops, uint32_t root)
{
    struct loop_node *nodes = loops->nodes.at;
    for (enter(loops, root); loops->path.count;) {
        uint32_t node = loops->path.at[loops->path.count - 1];
        if (nodes[node].next_edge == loops->successors.first.at[node + 1]) {
            leave(loops, node);
            continue;
        }
        uint32_t edge = nodes[node].next_edge++, to = loops->successors.nodes.at[edge];
        bool is_new = nodes[to].state == LOOP_UNSEEN;
        uint32_t meeting = is_new ? node : find_root(loops->above.at, to);
        loops->links.at[edge].from = node;
        if (nodes[meeting].state == LOOP_ON_PATH) /* or else it leads into an earlier search */
            push_edge(loops, &nodes[meeting].edges, edge);
        if (is_new)
            enter(loops, to);
    }
}

static void reset(struct loops *loops, const struct edges *edges, uint32_t node_count)
{
    adjacency_build(&loops->successors, edges, node_count, SUCCESSORS);
    vec_reserve(&loops->nodes, node_count);
    vec_reserve(&loops->path, node_count);
    vec_reserve(&loops->above, node_count);
    vec_reserve(&loops->merged, node_count);
    vec_reserve(&loops->links, edges->list.count);
    loops->nodes.count = node_count;
    loops->headers.count = 0;
    for (uint32_t i = 0; i < node_count; i++) {
        loops->nodes.at[i] = (struct loop_node){
            .outer = NONE, .edges = NONE, .next_edge = loops->successors.first.at[i]};
        loops->above.at[i] = loops->merged.at[i] = i;
    }
}

void loops_find(struct loops *loops, const struct edges *edges, uint32_t node_count, uint32_t entry)
{
    reset(loops, edges, node_count);
    search(loops, entry);
    for (uint32_t i = 0; edges->list.count && i < node_count; i++)
        if (loops->nodes.at[i].state == LOOP_UNSEEN)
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
    vec_free(&loops->above);
    vec_free(&loops->merged);
    vec_free(&loops->links);
    adjacency_free(&loops->successors);
}
