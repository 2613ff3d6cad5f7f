/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/change_tree.h"

#include <math.h>

#include "lib/base/number_list.h"

#define LEAST_SHARE 0.001       /* of the total */
#define LEAST_OPENING_SHARE 0.3 /* of the largest change that a function has */

static double size_of_change(const struct changes *changes, uint32_t path)
{
    const double *cost = changes->paths.at[path].cost;
    return fabs(cost[SIDE_NEW] - cost[SIDE_OLD]);
}

static bool is_listed(const struct changes *changes, uint32_t path)
{
    const double *cost = changes->paths.at[path].cost, *total = changes->total.cost;
    return cost[SIDE_OLD] > LEAST_SHARE * total[SIDE_OLD] ||
           cost[SIDE_NEW] > LEAST_SHARE * total[SIDE_NEW];
}

/* The roots' is the number of paths. */
static uint32_t caller_of(const struct changes *changes, uint32_t path)
{
    uint32_t caller = changes->match.paths.at[path].caller;
    return caller == DATABASE_NONE ? changes->paths.count : caller;
}

static int compare_paths(const void *left, const void *right, void *changes)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return COMPARE(caller_of(changes, a), caller_of(changes, b))
               ?: COMPARE(size_of_change(changes, b), size_of_change(changes, a)) ?: COMPARE(a, b);
}

void change_tree_init(struct change_tree *out, const struct changes *changes)
{
    size_t count = changes->paths.count, listed = 0;
    *out = (struct change_tree){changes, alloc_zeroed(count + 2, sizeof(uint32_t)),
                                alloc_zeroed(count, sizeof(uint32_t))};
    for (uint32_t path = 0; path < count; path++)
        if (is_listed(changes, path)) {
            out->callees[listed++] = path;
            out->first_callee[caller_of(changes, path) + 1]++;
        }
    qsort_r(out->callees, listed, sizeof *out->callees, compare_paths, (void *)changes);
    for (size_t path = 0; path <= count; path++)
        out->first_callee[path + 1] += out->first_callee[path];
}

void change_tree_free(struct change_tree *tree)
{
    free(tree->first_callee);
    free(tree->callees);
}

/* By path, whether it lies above one that a function with a verdict changed on. */
static bool *find_paths_to_verdicts(const struct changes *changes)
{
    bool *leads = alloc_zeroed(changes->paths.count + 1, sizeof *leads);
    double largest = 0;
    for (size_t i = 0; i < changes->functions.count; i++)
        largest = fmax(largest, fabs(change_growth(&changes->functions.at[i].change)));
    for (size_t i = 0; i < changes->functions.count; i++) {
        const struct function_change *row = &changes->functions.at[i];
        if (!row->paths.count || row->change.verdict == VERDICT_SAME ||
            fabs(change_growth(&row->change)) < LEAST_OPENING_SHARE * largest)
            continue;
        for (uint32_t path = row->paths.at[0].id; path < changes->paths.count;)
            leads[path = caller_of(changes, path)] = true;
    }
    return leads;
}

static void push_callees(change_rows *pending, const struct change_tree *tree, uint32_t path,
                         uint32_t depth)
{
    for (uint32_t i = tree->first_callee[path + 1]; i-- > tree->first_callee[path];)
        vec_push(pending, (struct change_row){.path = tree->callees[i], .depth = depth});
}

change_rows change_tree_rows(const struct change_tree *tree, const char *toggled)
{
    bool *leads = find_paths_to_verdicts(tree->changes);
    change_rows rows = {0}, pending = {0};
    push_callees(&pending, tree, tree->changes->paths.count, 0);
    while (pending.count) {
        struct change_row row = pending.at[--pending.count];
        row.has_callees = tree->first_callee[row.path + 1] > tree->first_callee[row.path];
        bool is_toggled = toggled && number_list_holds(toggled, row.path) > 0;
        row.is_open = row.has_callees && (leads[row.path] || !row.depth) != is_toggled;
        vec_push(&rows, row);
        if (row.is_open)
            push_callees(&pending, tree, row.path, row.depth + 1);
    }
    vec_free(&pending);
    free(leads);
    return rows;
}
