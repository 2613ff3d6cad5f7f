/* SPDX-License-Identifier: BSD-3-Clause */
/* die_tree.h - moves about a tree of DIEs, upwards too, which DWARF has no link for. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

#include "lib/base/intern.h"

/* Deeper trees are cut off. */
enum {
    DIE_MAX_DEPTH = 1000
};

#define FOR_EACH_CHILD(child, parent)                                                              \
    for (bool more_ = dwarf_child(parent, &(child)) == 0; more_; more_ = die_step(&(child)))

/* To the next sibling, and never backwards. */
static inline bool die_step(Dwarf_Die *die)
{
    const char *from = die->addr;
    return dwarf_siblingof(die, die) == 0 && (const char *)die->addr > from;
}

struct die_branch {
    Dwarf_Die die;
    const void *end; /* where its next sibling begins, or NULL */
};

struct die_family {
    size_t first, count; /* in `children` */
};

/* Remembers the children of the DIEs that it has passed through. All zeros is an empty one. */
struct die_tree {
    INTERNED(const void *) parents;
    VEC(struct die_family) families; /* of each */
    VEC(struct die_branch) children; /* only those with children of their own */
};

/* False for a DIE at the top of its unit. */
bool die_tree_parent(struct die_tree *tree, Dwarf_Die *die, Dwarf_Die *parent);
void die_tree_free(struct die_tree *tree);

/* Follows one of the DIE's own references. */
bool die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target);

/* The DIE's own attribute, or 0. */
uint64_t die_number(Dwarf_Die *die, unsigned attribute);
