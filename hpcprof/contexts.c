/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/contexts.h"

#include "lib/base/children.h"
#include "lib/database/preorder.h"

/* What tells a context from its siblings. There are few of these, so only they are ever sorted. */
struct edge {
    uint32_t scope, call_file, call_line;
};

struct branch {
    uint32_t parent, edge;
};

struct tree {
    const struct profile *profile;
    const struct places *places;
    INTERNED(struct edge) edges;
    struct children children;    /* by the parent plus 1, and the edge */
    VEC(struct branch) branches; /* the contexts, in no fixed order but parents first */
    VEC(struct step) path;
};

static uint32_t find_child(struct tree *tree, uint32_t parent, struct edge edge)
{
    uint32_t key = intern(&tree->edges, edge), count = (uint32_t)tree->branches.count;
    if (count >= UINT32_MAX / 2) {
        say("more than 2 billion contexts; analyse less at once");
        exit(2);
    }
    uint32_t id = children_find(&tree->children, parent + 1, key, count);
    if (id == count)
        vec_push(&tree->branches, (struct branch){parent, key});
    return id;
}

/* Goes from the caller's context, which made the call at `site`, to the scope that holds `place`.
 */
static uint32_t enter(struct tree *tree, uint32_t context, const struct place *site,
                      const struct place *place)
{
    const struct step *steps = tree->places->steps.at, *step = &steps[place->step];
    for (; step->outer != DATABASE_NONE; step = &steps[step->outer])
        vec_push(&tree->path, *step);
    context = find_child(tree, context, (struct edge){step->scope, site->file, site->line});
    while (tree->path.count) {
        step = &tree->path.at[--tree->path.count];
        context =
            find_child(tree, context, (struct edge){step->scope, step->call_file, step->call_line});
    }
    return context;
}

static uint32_t *expand_frames(struct tree *tree, const struct merged_tree *merged)
{
    static const struct place nowhere;
    const struct places *places = tree->places;
    uint32_t *innermost = alloc_to_fill(merged->frames.count, sizeof *innermost);
    uint32_t *line_of_frame = alloc_zeroed(merged->frames.count, sizeof *line_of_frame);
    for (size_t i = 0; i < merged->frames.count; i++) {
        const struct place *place = &places->at[places->of_frame[i]];
        uint32_t caller = merged->frames.at[i].parent;
        innermost[i] =
            caller == MEASUREMENT_NONE
                ? enter(tree, DATABASE_NONE, &nowhere, place)
                : enter(tree, innermost[caller], &places->at[places->of_frame[caller]], place);
        if (merged->uses.at[i] == USE_SAMPLED)
            line_of_frame[i] =
                find_child(tree, innermost[i], (struct edge){.scope = place->line_scope});
    }
    free(innermost);
    return line_of_frame;
}

struct ranked_edge {
    uint32_t line, scope, call_file, id;
};

static int compare_edges(const void *left, const void *right)
{
    const struct ranked_edge *a = left, *b = right;
    int order = COMPARE(a->line, b->line);
    order = order ?: COMPARE(a->scope, b->scope);
    return order ?: COMPARE(a->call_file, b->call_file);
}

static struct ranked_edge *sort_edges(const struct tree *tree)
{
    struct ranked_edge *sorted = alloc_zeroed(tree->edges.count, sizeof *sorted);
    for (uint32_t i = 0; i < tree->edges.count; i++) {
        const struct edge *edge = &tree->edges.at[i];
        const struct db_scope *scope = &tree->profile->draft.scopes.at[edge->scope];
        uint32_t line = scope->function == edge->scope ? edge->call_line : scope->line;
        sorted[i] = (struct ranked_edge){line, edge->scope, edge->call_file, i};
    }
    qsort(sorted, tree->edges.count, sizeof *sorted, compare_edges);
    return sorted;
}

/* All branches in the order of their edges, by counting. */
static uint32_t *sort_branches(const struct tree *tree)
{
    uint32_t *next = alloc_zeroed(tree->edges.count, sizeof *next);
    for (size_t i = 0; i < tree->branches.count; i++)
        next[tree->branches.at[i].edge]++;
    struct ranked_edge *edges = sort_edges(tree);
    for (uint32_t i = 0, start = 0; i < tree->edges.count; i++) {
        uint32_t count = next[edges[i].id];
        next[edges[i].id] = start;
        start += count;
    }
    free(edges);
    uint32_t *sequence = alloc_to_fill(tree->branches.count, sizeof *sequence);
    for (uint32_t i = 0; i < tree->branches.count; i++)
        sequence[next[tree->branches.at[i].edge]++] = i;
    free(next);
    return sequence;
}

static struct preorder number_branches(const struct tree *tree)
{
    uint32_t *parents = alloc_to_fill(tree->branches.count, sizeof *parents);
    for (size_t i = 0; i < tree->branches.count; i++)
        parents[i] = tree->branches.at[i].parent;
    uint32_t *sequence = sort_branches(tree);
    struct preorder order = preorder_number(parents, sequence, tree->branches.count);
    free(sequence);
    free(parents);
    return order;
}

uint32_t *contexts_build(struct profile *profile, const struct merged_tree *merged,
                         const struct places *places)
{
    struct tree tree = {.profile = profile, .places = places};
    uint32_t *line_of_frame = expand_frames(&tree, merged);
    children_free(&tree.children);

    struct preorder order = number_branches(&tree);
    vec_reserve(&profile->draft.contexts, tree.branches.count);
    profile->draft.contexts.count = tree.branches.count;
    for (size_t i = 0; i < tree.branches.count; i++) {
        uint32_t parent = tree.branches.at[i].parent;
        const struct edge *edge = &tree.edges.at[tree.branches.at[i].edge];
        profile->draft.contexts.at[order.position[i]] = (struct db_context){
            .parent = parent == DATABASE_NONE ? DATABASE_NONE : order.position[parent],
            .end = order.position[i] + order.subtree_size[i],
            .scope = edge->scope,
            .call_file = edge->call_file,
            .call_line = edge->call_line,
        };
    }
    for (size_t i = 0; i < merged->frames.count; i++)
        line_of_frame[i] = order.position[line_of_frame[i]];

    preorder_free(&order);
    intern_free(&tree.edges);
    vec_free(&tree.branches);
    vec_free(&tree.path);
    return line_of_frame;
}
