/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/excess.h"

#include <math.h>

#define LARGE_PART 0.3

void excess_init(struct excess *out, const struct profile *profile)
{
    *out = (struct excess){profile,
                           .cells = alloc_zeroed(profile->contexts.count + 1, sizeof *out->cells)};
}

void excess_free(struct excess *excess)
{
    free(excess->cells);
    vec_free(&excess->touched);
}

static struct excess_cell *cell_of(const struct excess *excess, uint32_t context)
{
    return &excess->cells[context == DATABASE_NONE ? excess->profile->contexts.count : context];
}

static struct excess_cell *parent_of(const struct excess *excess, uint32_t context)
{
    return cell_of(excess, excess->profile->contexts.at[context].parent);
}

void excess_clear(struct excess *excess)
{
    while (excess->touched.count)
        excess->cells[excess->touched.at[--excess->touched.count]] = (struct excess_cell){0};
    *cell_of(excess, DATABASE_NONE) = (struct excess_cell){0};
}

void excess_add(struct excess *excess, uint32_t context, double ns, double samples)
{
    for (;; context = excess->profile->contexts.at[context].parent) {
        struct excess_cell *cell = cell_of(excess, context);
        cell->ns += ns;
        cell->samples += samples;
        cell->variance += ns * ns / samples;
        if (context == DATABASE_NONE)
            return;
        if (!cell->is_touched)
            vec_push(&excess->touched, context);
        cell->is_touched = true;
    }
}

static int compare_contexts(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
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

/* Goes down by the largest share. A context's subtree follows it among the touched ones. */
static uint32_t find_main(const struct excess *excess)
{
    const uint32_t *at = excess->touched.at, *end = at + excess->touched.count;
    for (uint32_t main = DATABASE_NONE;;) {
        const uint32_t *best = NULL;
        for (; at < end && (main == DATABASE_NONE || *at < excess->profile->contexts.at[main].end);
             at++)
            if (!best || (*at >= excess->profile->contexts.at[*best].end &&
                          excess->cells[*at].share > excess->cells[*best].share))
                best = at;
        if (!best ||
            (main != DATABASE_NONE && !is_telling(&excess->cells[*best], &excess->cells[main])))
            return main;
        main = *best;
        at = best + 1;
    }
}

uint32_t excess_distribute(struct excess *excess, line_shares *out)
{
    vec_sort(&excess->touched, compare_contexts);
    for (size_t i = 0; i < excess->touched.count; i++) {
        const struct excess_cell *cell = &excess->cells[excess->touched.at[i]];
        struct excess_cell *parent = parent_of(excess, excess->touched.at[i]);
        parent->all_children += cell->ns > 0 ? cell->ns : 0;
        parent->clear_children += excess_is_clear(cell) ? cell->ns : 0;
        parent->sure_children += sure_part(cell);
    }
    cell_of(excess, DATABASE_NONE)->share = 1;
    for (size_t i = 0; i < excess->touched.count; i++) {
        uint32_t context = excess->touched.at[i];
        struct excess_cell *cell = &excess->cells[context], *parent = parent_of(excess, context);
        cell->share = parent->share ? parent->share * share_of_parent(cell, parent) : 0;
        if (cell->share && excess->profile->contexts.at[context].end == context + 1)
            vec_push(out, (struct line_share){context, cell->share});
    }
    return find_main(excess);
}
