/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/tree_walk.h"

/* Opens a level for the children worth showing. Returns false if the depth limit hides them. */
static bool descend(struct tree_walk *walk, uint32_t parent)
{
    const struct view_row *row = view_expand(&walk->view, parent);
    double least = walk->options->threshold / 100 * walk->view.profile->total;
    struct tree_level level = {row->first_child, row->first_child, walk->shown};
    uint32_t end = row->first_child + row->child_count;
    while (level.end < end && walk->view.rows.at[level.end].weight >= least)
        level.end++;
    walk->too_small += end - level.end;
    /* A lone child that says only "no line is known" adds nothing to its parent. */
    if (level.next == level.end ||
        (level.next + 1 == level.end && view_is_unknown_line(&walk->view, level.next)))
        return true;
    if (walk->options->depth && walk->levels.count == walk->options->depth) {
        walk->too_deep++;
        return false;
    }
    vec_push(&walk->levels, level);
    return true;
}

void tree_walk_begin(struct tree_walk *out, const struct profile *profile,
                     const struct tree_options *options)
{
    *out = (struct tree_walk){.options = options};
    view_init(&out->view, profile, options->view, options->order);
    descend(out, VIEW_ROOT);
}

bool tree_walk_next(struct tree_walk *walk, struct tree_entry *out)
{
    for (; walk->levels.count; walk->levels.count--) {
        struct tree_level *level = &walk->levels.at[walk->levels.count - 1];
        if (level->next == level->end)
            continue;
        uint32_t row = level->next++;
        *out = (struct tree_entry){
            .number = walk->shown, .parent = level->parent, .depth = walk->levels.count - 1};
        const struct ratios *ratios = walk->view.profile->ratios;
        if (ratios)
            out->ratios = ratios_of_row(ratios, &walk->view.rows.at[row], walk->options->order);
        out->is_cut = !descend(walk, row);
        out->row = &walk->view.rows.at[row];
        walk->shown++;
        return true;
    }
    return false;
}

void tree_walk_free(struct tree_walk *walk)
{
    vec_free(&walk->levels);
    view_free(&walk->view);
}
