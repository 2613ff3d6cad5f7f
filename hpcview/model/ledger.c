/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/ledger.h"

#include <math.h>

static void add_amount(amounts *list, uint32_t id, double amount)
{
    while (list->count <= id)
        vec_push(list, 0);
    list->at[id] += amount;
}

/* Recursion counts once. */
static void enter_inclusive(amounts *inclusive, const struct database *db, const double *own,
                            const struct matched *matched, size_t function_count)
{
    const struct db_context *contexts = db->contexts.at;
    size_t count = db->contexts.count;
    double *before = alloc_zeroed(count + 1, sizeof *before);
    for (size_t context = 0; context < count; context++)
        before[context + 1] = before[context] + own[context];
    uint32_t *covered_end = alloc_zeroed(function_count, sizeof *covered_end);
    for (size_t context = 0; context < count; context++) {
        uint32_t function = matched[context].function;
        if (context < covered_end[function])
            continue;
        covered_end[function] = contexts[context].end;
        add_amount(inclusive, function, before[contexts[context].end] - before[context]);
    }
    free(covered_end);
    free(before);
}

static void enter_paths(struct changes *changes, const struct run_set *runs, enum side side,
                        size_t index, const struct matched *matched)
{
    const struct run_costs *run = &runs->at[index];
    size_t count = run->db->contexts.count;
    bool is_first_new = side == SIDE_NEW && !index;
    vec_reserve(&changes->paths, changes->match.paths.count + 1);
    while (changes->paths.count < changes->match.paths.count)
        vec_push(&changes->paths, (struct path_change){.context = DATABASE_NONE});
    for (size_t context = 0; context < count; context++)
        changes->paths.at[matched[context].path].cost[side] +=
            run->own[context] / (double)runs->count;
    for (uint32_t context = count; is_first_new && context--;)
        changes->paths.at[matched[context].path].context = context;
}

/* A path's number is above its caller's. */
static void sum_paths(struct changes *changes)
{
    for (size_t path = changes->paths.count; path--;) {
        uint32_t caller = changes->match.paths.at[path].caller;
        for (int side = 0; caller != DATABASE_NONE && side < SIDE_COUNT; side++)
            changes->paths.at[caller].cost[side] += changes->paths.at[path].cost[side];
    }
}

static void enter_accounts(amounts *accounts, struct match *match, const struct run_costs *run,
                           const double *own, const struct matched *matched)
{
    amounts *self = &accounts[ACCOUNT_SELF];
    for (size_t context = 0; context < run->db->contexts.count; context++)
        if (own[context])
            add_amount(self, matched[context].function, own[context]);
    enter_inclusive(&accounts[ACCOUNT_INCLUSIVE], run->db, own, matched, match->functions.count);
    for (size_t i = 0; i < run->unplaced.count; i++)
        add_amount(self, match_name(match, run->unplaced.at[i].name), run->unplaced.at[i].cost);
    for (size_t i = 0; i < self->count; i++)
        add_amount(&accounts[ACCOUNT_TOTAL], 0, self->at[i]);
}

static void enter_run(struct ledger *ledger, struct changes *changes, enum side side, size_t index)
{
    struct match *match = &changes->match;
    const struct run_costs *run = &ledger->sides[side].at[index];
    double weight = (side == SIDE_NEW ? 1 : -1) / (double)ledger->sides[side].count;
    struct matched *matched = match_contexts(match, run->db, run->own);
    double *coarse = alloc_zeroed(run->db->contexts.count, sizeof *coarse);
    for (size_t context = 0; context < run->db->contexts.count; context++) {
        double cost = run->own[context];
        if (!cost)
            continue;
        coarse[context] = cost * run->coarseness[context];
        add_amount(&ledger->path_growth, matched[context].path, weight * cost);
        if (matched[context].line != DATABASE_NONE)
            add_amount(&ledger->line_growth, matched[context].line, weight * cost);
    }
    enter_accounts(ledger->runs[side][index].of, match, run, run->own, matched);
    enter_accounts(ledger->runs[side][index].coarse, match, run, coarse, matched);
    enter_paths(changes, &ledger->sides[side], side, index, matched);
    free(coarse);
    free(matched);
}

/* Samples fall on a function as throws of a die do, and each thread may be one short at its end.
 * Where they are scaled to a known total, an error in the rest moves a function by its share of
 * that. */
static double sampling_variance(const struct run_costs *run, const struct run_accounts *accounts,
                                enum account account, uint32_t id)
{
    double total = amount_at(&accounts->of[ACCOUNT_TOTAL], 0);
    double share = run->total_is_known && total > 0
                       ? fmin(amount_at(&accounts->of[account], id) / total, 1)
                       : 0;
    double own = amount_at(&accounts->coarse[account], id);
    double rest = fmax(amount_at(&accounts->coarse[ACCOUNT_TOTAL], 0) - own, 0);
    return run->sample * (own * (1 - share) * (1 - share) + rest * share * share +
                          run->sample * fmax(run->threads * share, 1));
}

struct series ledger_series(const struct ledger *ledger, enum side side, enum account account,
                            uint32_t id)
{
    struct series series = {0};
    for (size_t i = 0; i < ledger->sides[side].count; i++) {
        const struct run_accounts *accounts = &ledger->runs[side][i];
        series_add(&series, amount_at(&accounts->of[account], id),
                   sampling_variance(&ledger->sides[side].at[i], accounts, account, id));
    }
    return series;
}

void ledger_make(struct ledger *out, struct changes *changes,
                 const struct run_set sides[SIDE_COUNT])
{
    *out = (struct ledger){.sides = sides};
    for (int side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < sides[side].count; i++)
            match_survey(&changes->match, sides[side].at[i].db);
    for (int side = 0; side < SIDE_COUNT; side++) {
        out->runs[side] = alloc_zeroed(sides[side].count, sizeof(struct run_accounts));
        for (size_t i = 0; i < sides[side].count; i++)
            enter_run(out, changes, side, i);
    }
    sum_paths(changes);
}

void ledger_free(struct ledger *ledger)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < ledger->sides[side].count; i++)
            for (int account = 0; account < ACCOUNT_COUNT; account++) {
                vec_free(&ledger->runs[side][i].of[account]);
                vec_free(&ledger->runs[side][i].coarse[account]);
            }
        free(ledger->runs[side]);
    }
    vec_free(&ledger->line_growth);
    vec_free(&ledger->path_growth);
}
