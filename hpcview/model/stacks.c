/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/stacks.h"

#include "lib/base/hash.h"
#include "lib/base/index.h"

static uint32_t find_node(stack_tree *tree, struct index *index, uint32_t parent, uint32_t name)
{
    uint64_t hash = hash_mix(1, (uint64_t)parent << 32 | name);
    struct index_probe probe = index_probe(index, hash);
    for (uint32_t id; tree->count && index_next(index, &probe, &id);)
        if (tree->at[id].parent == parent && tree->at[id].name == name)
            return id;
    index_add(index, hash, tree->count);
    vec_push(tree, (struct stack_node){.parent = parent, .name = name});
    return tree->count - 1;
}

stack_tree stacks_merge(const struct profile *profile)
{
    const struct database *db = profile->db;
    stack_tree tree = {0};
    struct index index = {0};
    uint32_t *node_of = alloc_zeroed(db->contexts.count, sizeof *node_of);
    for (uint32_t context = 0; context < db->contexts.count; context++) {
        if (profile->frame[context] != context)
            continue;
        uint32_t caller = profile_caller(profile, context);
        bool outermost = caller == DATABASE_NONE || context_is_plain_root(db, caller);
        uint32_t node = find_node(&tree, &index, outermost ? DATABASE_NONE : node_of[caller],
                                  context_scope(db, context)->name);
        node_of[context] = node;
        tree.at[node].self += profile->self[context];
    }
    free(node_of);
    index_free(&index);
    return tree;
}
