/* SPDX-License-Identifier: BSD-3-Clause */
/* children.h - finds a node's child by a key, while a tree grows. All zeros is an empty one.
 * Cost: a hash index of a large tree misses the cache at every step. Most nodes have one child, so
 *       the first is kept under its parent's number, and only the others are hashed. */
#pragma once

#include "lib/base/intern.h"

struct first_child {
    uint32_t key, id_plus_one;
};

struct other_child {
    uint32_t parent, key;
};

struct children {
    VEC(struct first_child) first; /* by parent */
    INTERNED(struct other_child) others;
    VEC(uint32_t) other_ids;
};

/* The child's id. If there was no such child, it is now `new_id`. */
static inline uint32_t children_find(struct children *children, uint32_t parent, uint32_t key,
                                     uint32_t new_id)
{
    while (children->first.count <= parent)
        vec_push(&children->first, (struct first_child){0});
    struct first_child *first = &children->first.at[parent];
    if (!first->id_plus_one)
        *first = (struct first_child){key, new_id + 1};
    if (first->key == key)
        return first->id_plus_one - 1;
    uint32_t place = intern(&children->others, (struct other_child){parent, key});
    if (place == children->other_ids.count)
        vec_push(&children->other_ids, new_id);
    return children->other_ids.at[place];
}

static inline void children_free(struct children *children)
{
    vec_free(&children->first);
    intern_free(&children->others);
    vec_free(&children->other_ids);
}
