/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/changes.h"

#include <math.h>

#include "hpcview/model/noise.h"

#define TOTALS_PART_OF_ALARMS 0.25
#define LEAST_LISTED_SHARE 0.001 /* of the total */
#define LEAST_PART_SHARE 0.2     /* of a function's change */

typedef VEC(double) amounts;

/* The runs' costs, by the match's numbers. */
struct ledger {
    const struct run_set *sides;
    amounts *functions[SIDE_COUNT]; /* by run */
    double *totals[SIDE_COUNT];     /* by run */
    amounts line_growth, path_growth;
};

static void add_amount(amounts *list, uint32_t id, double amount)
{
    while (list->count <= id)
        vec_push(list, 0);
    list->at[id] += amount;
}

static void enter_run(struct ledger *ledger, struct match *match, enum side side, size_t index)
{
    const struct run_costs *run = &ledger->sides[side].at[index];
    amounts *functions = &ledger->functions[side][index];
    double weight = (side == SIDE_NEW ? 1 : -1) / (double)ledger->sides[side].count;
    struct matched *matched = match_contexts(match, run->db, run->own);
    for (size_t context = 0; context < run->db->contexts.count; context++) {
        double cost = run->own[context];
        if (!cost)
            continue;
        add_amount(functions, matched[context].function, cost);
        add_amount(&ledger->path_growth, matched[context].path, weight * cost);
        if (matched[context].line != DATABASE_NONE)
            add_amount(&ledger->line_growth, matched[context].line, weight * cost);
    }
    free(matched);
    for (size_t i = 0; i < run->unplaced.count; i++)
        add_amount(functions, match_name(match, run->unplaced.at[i].name),
                   run->unplaced.at[i].cost);
    for (size_t i = 0; i < functions->count; i++)
        ledger->totals[side][index] += functions->at[i];
}

/* Samples fall on a function as throws of a die do, and each thread may be one short at its end. */
static double sampling_variance(const struct run_costs *run, double cost, double total)
{
    double others = run->total_is_known && total > 0 ? fmax(1 - cost / total, 0) : 1;
    return run->sample * (cost * others + run->sample * fmax(run->threads * (1 - others), 1));
}

/* Of a function, or of the total for DATABASE_NONE. */
static struct series series_of(const struct ledger *ledger, enum side side, uint32_t function)
{
    struct series series = {0};
    for (size_t i = 0; i < ledger->sides[side].count; i++) {
        const amounts *costs = &ledger->functions[side][i];
        double total = ledger->totals[side][i], cost = total;
        if (function != DATABASE_NONE)
            cost = function < costs->count ? costs->at[function] : 0;
        series_add(&series, cost, sampling_variance(&ledger->sides[side].at[i], cost, total));
    }
    return series;
}

static struct change judge(struct series before, struct series after, double part_of_alarms,
                           double threshold)
{
    struct change change = {{before.mean, after.mean},
                            noise_margin(&before, &after, part_of_alarms * CHANGES_FALSE_ALARMS),
                            VERDICT_SAME};
    double growth = change_growth(&change);
    if (fabs(growth) > fmax(threshold, change.margin))
        change.verdict = growth > 0 ? VERDICT_GREW : VERDICT_SHRANK;
    else if (fabs(growth) > threshold)
        change.verdict = VERDICT_UNSURE;
    return change;
}

/* Functions share the false alarms as they share the cost, so that thousands of small ones neither
 * raise alarms nor blunt the test of a large one. */
static void judge_functions(struct changes *changes, const struct ledger *ledger, double threshold,
                            uint32_t *row_of)
{
    const struct match *match = &changes->match;
    double both = changes->total.cost[SIDE_OLD] + changes->total.cost[SIDE_NEW];
    double least = fmin(threshold, LEAST_LISTED_SHARE * both / 2);
    for (uint32_t function = 0; function < match->functions.count; function++) {
        struct series before = series_of(ledger, SIDE_OLD, function);
        struct series after = series_of(ledger, SIDE_NEW, function);
        row_of[function] = DATABASE_NONE;
        if (!(fabs(after.mean - before.mean) > least))
            continue;
        double part = (1 - TOTALS_PART_OF_ALARMS) * (before.mean + after.mean) / both;
        row_of[function] = changes->functions.count;
        vec_push(&changes->functions,
                 (struct function_change){
                     .name = strtab_get(&match->texts, match->functions.at[function].name),
                     .place = match->function_places.at[function],
                     .self = judge(before, after, part, threshold)});
    }
}

static void offer_part(struct change_parts *parts, const struct change *whole,
                       struct change_part part)
{
    if (part.growth / change_growth(whole) < LEAST_PART_SHARE)
        return;
    size_t place = parts->count;
    parts->count += parts->count < CHANGES_MAX_PARTS;
    for (; place && fabs(parts->at[place - 1].growth) < fabs(part.growth); place--)
        if (place < CHANGES_MAX_PARTS)
            parts->at[place] = parts->at[place - 1];
    if (place < CHANGES_MAX_PARTS)
        parts->at[place] = part;
}

static void find_parts(struct changes *changes, const struct ledger *ledger, const uint32_t *row_of)
{
    struct function_change *rows = changes->functions.at;
    for (uint32_t path = 0; path < ledger->path_growth.count; path++) {
        uint32_t row = row_of[changes->match.paths.at[path].function];
        if (row != DATABASE_NONE)
            offer_part(&rows[row].paths, &rows[row].self,
                       (struct change_part){path, ledger->path_growth.at[path]});
    }
    double *against = alloc_zeroed(changes->functions.count, sizeof *against);
    for (uint32_t line = 0; line < ledger->line_growth.count; line++) {
        uint32_t row = row_of[changes->match.lines.at[line].function];
        if (row == DATABASE_NONE)
            continue;
        double growth = ledger->line_growth.at[line];
        offer_part(&rows[row].lines, &rows[row].self, (struct change_part){line, growth});
        against[row] = fmax(against[row], -growth / change_growth(&rows[row].self));
    }
    /* An edit inside a function moves cost from line to line, and then none of them is to blame. */
    for (size_t row = 0; row < changes->functions.count; row++)
        if (against[row] > 0.5)
            rows[row].lines.count = 0;
    free(against);
}

static int compare_functions(const void *left, const void *right)
{
    const struct function_change *a = left, *b = right;
    return COMPARE(change_growth(&b->self), change_growth(&a->self)) ?: strcmp(a->name, b->name);
}

static void free_ledger(struct ledger *ledger)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < ledger->sides[side].count; i++)
            vec_free(&ledger->functions[side][i]);
        free(ledger->functions[side]);
        free(ledger->totals[side]);
    }
    vec_free(&ledger->line_growth);
    vec_free(&ledger->path_growth);
}

void changes_find(struct changes *out, const struct run_set sides[SIDE_COUNT], double threshold)
{
    *out = (struct changes){0};
    struct ledger ledger = {.sides = sides};
    for (int side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < sides[side].count; i++)
            match_survey(&out->match, sides[side].at[i].db);
    for (int side = 0; side < SIDE_COUNT; side++) {
        ledger.functions[side] = alloc_zeroed(sides[side].count, sizeof(amounts));
        ledger.totals[side] = alloc_zeroed(sides[side].count, sizeof(double));
        for (size_t i = 0; i < sides[side].count; i++)
            enter_run(&ledger, &out->match, side, i);
    }
    out->total =
        judge(series_of(&ledger, SIDE_OLD, DATABASE_NONE),
              series_of(&ledger, SIDE_NEW, DATABASE_NONE), TOTALS_PART_OF_ALARMS, threshold);
    uint32_t *row_of = alloc_zeroed(out->match.functions.count, sizeof *row_of);
    judge_functions(out, &ledger, threshold, row_of);
    if (out->functions.count)
        find_parts(out, &ledger, row_of);
    vec_sort(&out->functions, compare_functions);
    free(row_of);
    free_ledger(&ledger);
}

void changes_free(struct changes *changes)
{
    match_free(&changes->match);
    vec_free(&changes->functions);
}

name_list changes_path_names(const struct changes *changes, uint32_t path)
{
    const struct match *match = &changes->match;
    name_list names = {0};
    for (; path != DATABASE_NONE; path = match->paths.at[path].caller) {
        uint32_t function = match->paths.at[path].function;
        const char *name = strtab_get(&match->texts, match->functions.at[function].name);
        if (strcmp(name, "<program root>") != 0 && strcmp(name, "<thread root>") != 0)
            vec_push(&names, name);
    }
    for (size_t i = 0; i < names.count / 2; i++) {
        const char *inner = names.at[i];
        names.at[i] = names.at[names.count - 1 - i];
        names.at[names.count - 1 - i] = inner;
    }
    return names;
}
