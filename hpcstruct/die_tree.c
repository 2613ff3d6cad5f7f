/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/die_tree.h"

#include "lib/base/hash.h"

static struct die_family family_of(struct die_tree *tree, Dwarf_Die *parent)
{
    uint64_t hash = hash_mix(0, (uintptr_t)parent->addr);
    struct index_probe probe = index_probe(&tree->index, hash);
    for (uint32_t id; index_next(&tree->index, &probe, &id);)
        if (tree->families.at[id].parent == parent->addr)
            return tree->families.at[id];

    struct die_family family = {.parent = parent->addr, .first = tree->children.count};
    Dwarf_Die child;
    FOR_EACH_CHILD(child, parent)
    if (dwarf_haschildren(&child) > 0)
        vec_push(&tree->children, child);
    family.count = tree->children.count - family.first;
    index_add(&tree->index, hash, tree->families.count);
    vec_push(&tree->families, family);
    return family;
}

static bool lies_before(const Dwarf_Die *a, const Dwarf_Die *b)
{
    return (const char *)a->addr < (const char *)b->addr;
}

/* The child of `parent` that `die` lies below, if there is one. */
static bool find_branch(struct die_tree *tree, Dwarf_Die *parent, const Dwarf_Die *die,
                        Dwarf_Die *branch)
{
    struct die_family family = family_of(tree, parent);
    size_t low = 0;
    for (size_t high = family.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (lies_before(&tree->children.at[family.first + middle], die))
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return false;
    Dwarf_Die next = *branch = tree->children.at[family.first + low - 1];
    return !die_step(&next) || lies_before(die, &next);
}

bool die_tree_parent(struct die_tree *tree, Dwarf_Die *die, Dwarf_Die *parent)
{
    if (!dwarf_diecu(die, parent, NULL, NULL))
        return false;
    int depth = 0;
    for (Dwarf_Die branch; depth < DIE_MAX_DEPTH && find_branch(tree, parent, die, &branch);
         depth++)
        *parent = branch;
    return depth > 0;
}

void die_tree_free(struct die_tree *tree)
{
    vec_free(&tree->families);
    vec_free(&tree->children);
    index_free(&tree->index);
}

bool die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target)
{
    Dwarf_Attribute value;
    return dwarf_formref_die(dwarf_attr(die, attribute, &value), target) != NULL;
}

uint64_t die_number(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute value;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(die, attribute, &value), &number) == 0 ? number : 0;
}
