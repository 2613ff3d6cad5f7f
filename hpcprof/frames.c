/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/frames.h"

#include <pthread.h>

#define NODES_PER_TURN 1024 /* the most that a worker who has frames to add waits for */
#define LOOKAHEAD 16
#define NOT_FOUND (MEASUREMENT_NONE - 1)

static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

struct addition {
    struct merged_tree *tree;
    const struct tree_part *part;
    const uint32_t *modules;
    uint32_t *frames, *hashes; /* by node */
    VEC(uint32_t) not_found;
};

/* A hash is of the whole path, so that it is known before the parent's frame is. The index of a
 * large tree misses the cache, and can then be fetched ahead. */
static uint32_t *hash_paths(const struct tree_part *part, const uint32_t *modules)
{
    uint32_t *hashes = alloc_zeroed(part->nodes.count + LOOKAHEAD, sizeof *hashes);
    for (size_t i = 0; i < part->nodes.count; i++) {
        const struct measurement_node *node = &part->nodes.at[i];
        uint64_t outer = (uint64_t)renumber(hashes, node->parent) << 32;
        hashes[i] =
            (uint32_t)hash_mix(hash_mix(outer, renumber(modules, node->module)), node->file_addr);
    }
    return hashes;
}

static struct measurement_node as_frame(const struct addition *addition, size_t index)
{
    const struct measurement_node *node = &addition->part->nodes.at[index];
    return (struct measurement_node){renumber(addition->frames, node->parent),
                                     renumber(addition->modules, node->module), node->file_addr};
}

static uint32_t find_frame(const struct addition *addition, size_t node)
{
    const struct index *index = &addition->tree->frame_index;
    if (!index->slots)
        return NOT_FOUND;
    __builtin_prefetch(
        &index->slots[index_probe(index, addition->hashes[node + LOOKAHEAD]).position]);
    struct measurement_node frame = as_frame(addition, node);
    struct index_probe probe = index_probe(index, addition->hashes[node]);
    for (uint32_t id; index_next(index, &probe, &id);)
        if (memcmp(&addition->tree->frames.at[id], &frame, sizeof frame) == 0)
            return id;
    return NOT_FOUND;
}

static uint32_t add_frame(const struct addition *addition, size_t node)
{
    struct merged_tree *tree = addition->tree;
    if (tree->frames.count >= UINT32_MAX / 2) {
        say("more than 2 billion distinct call paths; analyse less at once");
        exit(2);
    }
    index_add(&tree->frame_index, addition->hashes[node], (uint32_t)tree->frames.count);
    vec_push(&tree->frames, as_frame(addition, node));
    vec_push(&tree->uses, USE_CALLER);
    vec_push(&tree->samples, 0);
    return (uint32_t)tree->frames.count - 1;
}

static void count_use(const struct addition *addition, size_t node)
{
    const struct tree_part *part = addition->part;
    uint32_t id = addition->frames[node];
    uint8_t *use = &addition->tree->uses.at[id];
    if (part->uses.at[node] > __atomic_load_n(use, __ATOMIC_RELAXED))
        __atomic_store_n(use, part->uses.at[node], __ATOMIC_RELAXED);
    if (part->samples.at[node])
        __atomic_fetch_add(&addition->tree->samples.at[id], part->samples.at[node],
                           __ATOMIC_RELAXED);
}

/* Counting comes last, as each atomic addition would hold up the searches that follow it. */
static void find_known(struct addition *addition, size_t first, size_t end)
{
    const uint8_t *uses = addition->part->uses.at;
    pthread_rwlock_rdlock(&lock);
    for (size_t i = first; i < end; i++)
        if (uses[i] != USE_NONE)
            addition->frames[i] = find_frame(addition, i);
    for (size_t i = first; i < end; i++)
        if (uses[i] != USE_NONE && addition->frames[i] == NOT_FOUND)
            vec_push(&addition->not_found, (uint32_t)i);
        else if (uses[i] != USE_NONE)
            count_use(addition, i);
    pthread_rwlock_unlock(&lock);
}

/* Another worker, or an earlier node, may have added some of them since. */
static void add_unknown(const struct addition *addition)
{
    pthread_rwlock_wrlock(&lock);
    for (size_t i = 0; i < addition->not_found.count; i++) {
        uint32_t node = addition->not_found.at[i], id = find_frame(addition, node);
        addition->frames[node] = id == NOT_FOUND ? add_frame(addition, node) : id;
        count_use(addition, node);
    }
    pthread_rwlock_unlock(&lock);
}

void frames_add(struct merged_tree *tree, const struct tree_part *part,
                const struct renumbering *numbers)
{
    struct addition addition = {tree, part, numbers->modules.at, numbers->frames.at,
                                .hashes = hash_paths(part, numbers->modules.at)};
    for (size_t first = 0, count = part->nodes.count; first < count; first += NODES_PER_TURN)
        find_known(&addition, first,
                   count - first < NODES_PER_TURN ? count : first + NODES_PER_TURN);
    if (addition.not_found.count)
        add_unknown(&addition);
    free(addition.hashes);
    vec_free(&addition.not_found);
}
