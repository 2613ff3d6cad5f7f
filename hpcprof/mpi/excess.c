/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/excess.h"

#include <math.h>

#define LARGE_PART 0.3

/* Myers's skew-binary jumps, by which any ancestor is a logarithmic number of steps away. */
static uint32_t *find_jumps(const struct db_context *contexts, size_t count)
{
    uint32_t *jumps = alloc_zeroed(count, sizeof *jumps);
    uint32_t *depths = alloc_zeroed(count, sizeof *depths);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t parent = contexts[i].parent;
        jumps[i] = i;
        if (parent == DATABASE_NONE)
            continue;
        uint32_t near = jumps[parent], far = jumps[near];
        depths[i] = depths[parent] + 1;
        jumps[i] = depths[parent] - depths[near] == depths[near] - depths[far] ? far : parent;
    }
    free(depths);
    return jumps;
}

void excess_init(struct excess *out, const struct db_context *contexts, size_t count)
{
    *out = (struct excess){contexts, find_jumps(contexts, count),
                           .cells = alloc_zeroed(count, sizeof *out->cells)};
}

void excess_free(struct excess *excess)
{
    free(excess->jumps);
    free(excess->cells);
    vec_free(&excess->touched);
}

static struct excess_cell *parent_of(struct excess *excess, const struct excess_cell *cell)
{
    return cell->parent == DATABASE_NONE ? &excess->whole : &excess->cells[cell->parent];
}

void excess_clear(struct excess *excess)
{
    while (excess->touched.count)
        excess->cells[excess->touched.at[--excess->touched.count]] = (struct excess_cell){0};
    excess->whole = (struct excess_cell){0};
}

static struct excess_cell *touch(struct excess *excess, uint32_t context)
{
    struct excess_cell *cell = &excess->cells[context];
    if (!cell->is_touched)
        vec_push(&excess->touched, context);
    cell->is_touched = true;
    return cell;
}

static void add_to_cell(struct excess_cell *cell, double ns, double variance, double samples)
{
    cell->ns += ns;
    cell->variance += variance;
    cell->samples += samples;
}

void excess_add(struct excess *excess, uint32_t context, double ns, double samples)
{
    double variance = ns * ns / samples;
    add_to_cell(touch(excess, context), ns, variance, samples);
    add_to_cell(&excess->whole, ns, variance, samples);
}

static int compare_contexts(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* The innermost context that holds this one and also `other`, or else its root. */
static uint32_t find_fork(const struct excess *excess, uint32_t context, uint32_t other)
{
    const struct db_context *contexts = excess->contexts;
    /* `other` comes no later, so those that begin after it do not hold it. */
    while (context > other && contexts[context].parent != DATABASE_NONE)
        context =
            excess->jumps[context] > other ? excess->jumps[context] : contexts[context].parent;
    return context;
}

/* Makes a tree of the lines, their roots and the contexts at which their paths part. Any other
 * context on a path has just the samples of the next, and would pass all its share on. */
static void join_lines(struct excess *excess)
{
    vec_sort(&excess->touched, compare_contexts);
    for (size_t i = 0, count = excess->touched.count; i < count; i++)
        touch(excess, find_fork(excess, excess->touched.at[i], i ? excess->touched.at[i - 1] : 0));
    vec_sort(&excess->touched, compare_contexts);
    for (uint32_t i = 0, open = DATABASE_NONE; i < excess->touched.count; i++) {
        uint32_t context = excess->touched.at[i];
        while (open != DATABASE_NONE && excess->contexts[open].end <= context)
            open = excess->cells[open].parent;
        excess->cells[context].parent = open;
        open = context;
    }
}

/* What is left above the noise. A difference that only just stands out was mostly luck. */
static double sure_part(const struct excess_cell *cell)
{
    return excess_is_clear(cell) ? fmax(1, cell->ns - 2 * sqrt(cell->variance)) : 0;
}

static double share_of_parent(const struct excess_cell *cell, const struct excess_cell *parent)
{
    if (cell->ns <= 0)
        return 0;
    if (parent->clear_children > parent->ns / 2)
        return sure_part(cell) / parent->sure_children;
    return cell->ns / parent->all_children;
}

/* Whether it is safe to name this context rather than its parent. */
static bool is_telling(const struct excess_cell *cell, const struct excess_cell *parent)
{
    return cell->share >= LARGE_PART && (excess_is_clear(cell) || cell->samples >= ENOUGH_SAMPLES ||
                                         cell->samples == parent->samples);
}

/* Goes down by the largest share. */
static uint32_t find_main(const struct excess *excess)
{
    const struct excess_cell *main = excess->whole.largest_child;
    while (main->largest_child && is_telling(main->largest_child, main))
        main = main->largest_child;
    return (uint32_t)(main - excess->cells);
}

uint32_t excess_distribute(struct excess *excess, line_shares *out)
{
    join_lines(excess);
    for (size_t i = excess->touched.count; i--;) {
        const struct excess_cell *cell = &excess->cells[excess->touched.at[i]];
        struct excess_cell *parent = parent_of(excess, cell);
        if (parent != &excess->whole)
            add_to_cell(parent, cell->ns, cell->variance, cell->samples);
        parent->all_children += cell->ns > 0 ? cell->ns : 0;
        parent->clear_children += excess_is_clear(cell) ? cell->ns : 0;
        parent->sure_children += sure_part(cell);
    }
    excess->whole.share = 1;
    for (size_t i = 0; i < excess->touched.count; i++) {
        uint32_t context = excess->touched.at[i];
        struct excess_cell *cell = &excess->cells[context], *parent = parent_of(excess, cell);
        cell->share = parent->share ? parent->share * share_of_parent(cell, parent) : 0;
        if (!parent->largest_child || cell->share > parent->largest_child->share)
            parent->largest_child = cell;
        if (cell->share && excess->contexts[context].end == context + 1)
            vec_push(out, (struct line_share){context, cell->share});
    }
    return find_main(excess);
}
