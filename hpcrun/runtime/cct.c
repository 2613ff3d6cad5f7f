/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/runtime/cct.h"

#include "lib/base/hash.h"

#define FIRST_SLOT_COUNT 1024

/* The slot that holds this child, or the empty one where it belongs. */
static uint32_t *find_slot(const struct cct *tree, uint32_t parent, uint64_t frame)
{
    for (uint64_t position = hash_mix((uint64_t)parent << 24, frame) >> 32;; position++) {
        uint32_t *slot = &tree->slots[position & (tree->slot_count - 1)];
        if (!*slot)
            return slot;
        const struct cct_node *node = cct_node(tree, *slot);
        if (node->frame == frame && node->parent == parent)
            return slot;
    }
}

static bool grow_slots(struct cct *tree)
{
    uint32_t count = tree->slot_count ? 2 * tree->slot_count : FIRST_SLOT_COUNT;
    uint32_t *slots = memory_map_growth(count * sizeof *slots);
    if (!slots)
        return false;
    if (tree->slots)
        memory_unmap_growth(tree->slots, tree->slot_count * sizeof *slots);
    tree->slots = slots;
    tree->slot_count = count;
    for (uint32_t number = 1; number <= tree->node_count; number++) {
        const struct cct_node *node = cct_node(tree, number);
        *find_slot(tree, node->parent, node->frame) = number;
    }
    return true;
}

uint32_t cct_child(struct cct *tree, uint32_t parent, uint64_t frame)
{
    uint32_t number = tree->slots ? *find_slot(tree, parent, frame) : 0;
    if (number)
        return number;
    number = tree->node_count + 1;
    struct cct_node *node = chunks_reach(&tree->nodes, number, sizeof *node);
    if (!node || (2 * number > tree->slot_count && !grow_slots(tree)))
        return 0;
    *node = (struct cct_node){.frame = frame, .parent = parent};
    *find_slot(tree, parent, frame) = number;
    atomic_store_explicit(&tree->node_count, number, memory_order_release);
    return number;
}

uint32_t cct_insert(struct cct *tree, uint32_t start, const uint64_t *frames, size_t depth)
{
    const uint64_t *outermost = frames + depth - 1;
    size_t level = 0, known = tree->last_start == start ? tree->last_depth : 0;
    known = known < depth ? known : depth;
    while (level < known && tree->last_frames[level] == *(outermost - level))
        level++;

    uint32_t node = level ? tree->last_nodes[level - 1] : start;
    tree->last_start = start;
    tree->last_depth = (uint32_t)level;
    for (; level < depth; level++) {
        node = cct_child(tree, node, *(outermost - level));
        if (!node)
            return 0;
        if (level < CCT_REMEMBERED_DEPTH) {
            tree->last_frames[level] = *(outermost - level);
            tree->last_nodes[tree->last_depth++] = node;
        }
    }
    return node;
}

static struct cct_cost *find_cost(struct cct *tree, uint32_t number, uint32_t metric)
{
    struct cct_node *node = chunks_reach(&tree->nodes, number, sizeof *node);
    if (!node)
        return NULL;
    struct cct_cost *cost;
    for (uint32_t at = node->first_cost; at; at = cost->next) {
        cost = cct_cost(tree, at);
        if (cost->metric == metric)
            return cost;
    }
    uint32_t at = tree->cost_count + 1;
    cost = chunks_reach(&tree->costs, at, sizeof *cost);
    if (cost) {
        *cost = (struct cct_cost){.node = number, .metric = metric, .next = node->first_cost};
        node->first_cost = at;
        atomic_store_explicit(&tree->cost_count, at, memory_order_release);
    }
    return cost;
}

bool cct_charge(struct cct *tree, uint32_t node, uint32_t metric, uint64_t samples, uint64_t value)
{
    struct cct_cost *cost = find_cost(tree, node, metric);
    if (!cost)
        return false;
    /* There is one writer, so no locked addition is needed. */
    atomic_store_explicit(&cost->samples, cost->samples + samples, memory_order_relaxed);
    atomic_store_explicit(&cost->value, cost->value + value, memory_order_relaxed);
    return true;
}

void cct_clear(struct cct *tree)
{
    if (tree->node_count)
        memset(tree->slots, 0, tree->slot_count * sizeof *tree->slots);
    if (tree->cost_count)
        cct_node(tree, 0)->first_cost = 0;
    tree->node_count = tree->cost_count = tree->written_nodes = tree->last_depth = 0;
}
