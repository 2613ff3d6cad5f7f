/* SPDX-License-Identifier: BSD-3-Clause */
/* cct.h - one thread's calling-context tree. All zeros is an empty one.
 * Owner:   the sampled thread; the flusher reads the nodes and costs that it has published.
 * Signals: safe, with signals blocked.
 * Holds:   nodes count from 1, and a parent's number is below its child's. Node 0 is above the
 *          roots.
 * Cost:    a comparison for each outer frame shared with the last path, a hash probe for the rest.
 */
#pragma once

#include <stdatomic.h>

#include "hpcrun/runtime/memory.h"

/* A frame is a module's id above a file address; module 0 makes the address a placeholder. */
#define FRAME_ADDR_BITS 48

static inline uint64_t frame_make(uint32_t module, uint64_t file_addr)
{
    return (uint64_t)module << FRAME_ADDR_BITS | file_addr;
}

static inline uint32_t frame_module(uint64_t frame)
{
    return (uint32_t)(frame >> FRAME_ADDR_BITS);
}

static inline uint64_t frame_file_addr(uint64_t frame)
{
    return frame - frame_make(frame_module(frame), 0);
}

struct cct_node {
    uint64_t frame;
    uint32_t parent;
    uint32_t first_cost; /* counts from 1 */
};

struct cct_cost {
    uint32_t node, metric;
    uint32_t next; /* of the same node */
    _Atomic uint64_t samples, value;
    uint64_t written_samples, written_value; /* the flusher's */
};

#define CCT_REMEMBERED_DEPTH 512

struct cct {
    _Atomic uint32_t node_count, cost_count;
    uint32_t written_nodes; /* the flusher's */
    uint32_t slot_count, *slots;
    uint32_t last_start, last_depth; /* of the last path, outermost frame first */
    struct chunks nodes, costs;
    uint64_t last_frames[CCT_REMEMBERED_DEPTH];
    uint32_t last_nodes[CCT_REMEMBERED_DEPTH];
};

static inline struct cct_node *cct_node(const struct cct *tree, uint32_t number)
{
    return chunks_at(&tree->nodes, number, sizeof(struct cct_node));
}

static inline struct cct_cost *cct_cost(const struct cct *tree, uint32_t number)
{
    return chunks_at(&tree->costs, number, sizeof(struct cct_cost));
}

/* Each gives 0 if memory is spent. `frames` has the innermost first, and hangs under `start`. */
uint32_t cct_child(struct cct *tree, uint32_t parent, uint64_t frame);
uint32_t cct_insert(struct cct *tree, uint32_t start, const uint64_t *frames, size_t depth);

/* False when memory is spent. Node 0 takes the cost of paths that found no room. */
bool cct_charge(struct cct *tree, uint32_t node, uint32_t metric, uint64_t samples, uint64_t value);

/* Empties the tree, and keeps its memory. */
void cct_clear(struct cct *tree);
