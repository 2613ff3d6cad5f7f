/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/die_tree.h"

static struct die_family family_of(struct die_tree *tree, Dwarf_Die *parent)
{
    uint32_t id = intern(&tree->parents, parent->addr);
    if (id < tree->families.count)
        return tree->families.at[id];

    struct die_family family = {.first = tree->children.count};
    Dwarf_Die child;
    for (bool more = dwarf_child(parent, &child) == 0; more;) {
        Dwarf_Die branch = child;
        more = die_step(&child);
        if (dwarf_haschildren(&branch) > 0)
            vec_push(&tree->children, (struct die_branch){branch, more ? child.addr : NULL});
    }
    family.count = tree->children.count - family.first;
    vec_push(&tree->families, family);
    return family;
}

static int compare_branch(const void *branch, const void *die_addr)
{
    return COMPARE((const char *)((const struct die_branch *)branch)->die.addr,
                   (const char *)die_addr);
}

/* The child of `parent` that `die` lies below, if there is one. */
static bool find_branch(struct die_tree *tree, Dwarf_Die *parent, const Dwarf_Die *die,
                        Dwarf_Die *out)
{
    struct die_family family = family_of(tree, parent);
    if (!family.count)
        return false;
    const struct die_branch *branches = tree->children.at + family.first;
    size_t before =
        lower_bound(die->addr, branches, family.count, sizeof *branches, compare_branch);
    if (!before)
        return false;
    const struct die_branch *branch = &branches[before - 1];
    *out = branch->die;
    return !branch->end || (const char *)die->addr < (const char *)branch->end;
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
    intern_free(&tree->parents);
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
