/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/changes.h"

#include <math.h>

#include "hpcview/model/noise.h"

/* How the false alarms are shared out. */
#define ALARMS_OF_TOTAL 0.2
#define ALARMS_OF_SELF 0.7
#define ALARMS_OF_INCLUSIVE 0.1

#define LEAST_LISTED_SHARE 0.001 /* of the total */
#define LEAST_PART_SHARE 0.2     /* of a function's change */
#define MOST 0.6
#define NEARLY_ALL 0.9

typedef VEC(double) amounts;

enum account {
    ACCOUNT_SELF,
    ACCOUNT_INCLUSIVE,
    ACCOUNT_TOTAL, /* with one entry */
    ACCOUNT_COUNT
};

struct run_accounts {
    amounts of[ACCOUNT_COUNT];
    amounts coarse[ACCOUNT_COUNT]; /* the same, with each context's cost times its coarseness */
};

/* The runs' costs, by the match's numbers. */
struct ledger {
    const struct run_set *sides;
    double threshold, gate, usual_wobble;
    struct run_accounts *runs[SIDE_COUNT];
    amounts line_growth, path_growth;
};

static double amount_at(const amounts *list, uint32_t id)
{
    return id < list->count ? list->at[id] : 0;
}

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

static struct series series_of(const struct ledger *ledger, enum side side, enum account account,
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

struct wobble {
    double amount, cost;
};

static int compare_wobbles(const void *left, const void *right)
{
    return COMPARE(((const struct wobble *)left)->amount, ((const struct wobble *)right)->amount);
}

/* The median by cost, which one erratic function, such as a wait, does not move. */
static double find_usual_wobble(const struct ledger *ledger, size_t function_count)
{
    VEC(struct wobble) wobbles = {0};
    double half = 0, usual = 0;
    for (uint32_t function = 0; function < function_count; function++) {
        struct series before = series_of(ledger, SIDE_OLD, ACCOUNT_SELF, function);
        struct series after = series_of(ledger, SIDE_NEW, ACCOUNT_SELF, function);
        double cost = before.mean + after.mean;
        if (cost > 0)
            vec_push(&wobbles, (struct wobble){noise_wobble(&before, &after), cost});
        half += cost / 2;
    }
    vec_sort(&wobbles, compare_wobbles);
    for (size_t i = 0; i < wobbles.count && half > 0; i++) {
        usual = wobbles.at[i].amount;
        half -= wobbles.at[i].cost;
    }
    vec_free(&wobbles);
    return usual;
}

static double sum_of_sides(const struct change *change)
{
    return change->cost[SIDE_OLD] + change->cost[SIDE_NEW];
}

static struct change measure(const struct ledger *ledger, enum account account, uint32_t id)
{
    return (struct change){.cost = {series_of(ledger, SIDE_OLD, account, id).mean,
                                    series_of(ledger, SIDE_NEW, account, id).mean}};
}

/* Functions share the false alarms as they share the cost, so that thousands of small ones neither
 * raise alarms nor blunt the test of a large one. */
static struct change judge(const struct ledger *ledger, enum account account, uint32_t id)
{
    static const double alarms[] = {ALARMS_OF_SELF, ALARMS_OF_INCLUSIVE, ALARMS_OF_TOTAL};
    struct series before = series_of(ledger, SIDE_OLD, account, id);
    struct series after = series_of(ledger, SIDE_NEW, account, id);
    struct change change = {.cost = {before.mean, after.mean}};
    struct change total = measure(ledger, ACCOUNT_TOTAL, 0);
    double share = sum_of_sides(&total) > 0 ? sum_of_sides(&change) / sum_of_sides(&total) : 1;
    change.margin = noise_margin(&before, &after, ledger->usual_wobble,
                                 CHANGES_FALSE_ALARMS * alarms[account] * share);
    double growth = change_growth(&change);
    if (fabs(growth) > fmax(ledger->threshold, change.margin))
        change.verdict = growth > 0 ? VERDICT_GREW : VERDICT_SHRANK;
    else if (fabs(growth) > ledger->threshold)
        change.verdict = VERDICT_UNSURE;
    return change;
}

static bool is_called(const struct change *change)
{
    return change->verdict == VERDICT_GREW || change->verdict == VERDICT_SHRANK;
}

static uint32_t add_row(struct changes *changes, uint32_t function, struct change change)
{
    const struct match *match = &changes->match;
    vec_push(&changes->functions,
             (struct function_change){
                 .name = strtab_get(&match->texts, match->functions.at[function].name),
                 .place = match->function_places.at[function],
                 .change = change});
    return changes->functions.count - 1;
}

static void judge_functions(struct changes *changes, const struct ledger *ledger, uint32_t *row_of)
{
    double least = fmin(ledger->threshold, LEAST_LISTED_SHARE * sum_of_sides(&changes->total) / 2);
    for (uint32_t function = 0; function < changes->match.functions.count; function++) {
        struct change change = measure(ledger, ACCOUNT_SELF, function);
        row_of[function] = fabs(change_growth(&change)) > least
                               ? add_row(changes, function, judge(ledger, ACCOUNT_SELF, function))
                               : DATABASE_NONE;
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
            offer_part(&rows[row].paths, &rows[row].change,
                       (struct change_part){path, ledger->path_growth.at[path]});
    }
    double *against = alloc_zeroed(changes->functions.count, sizeof *against);
    for (uint32_t line = 0; line < ledger->line_growth.count; line++) {
        uint32_t row = row_of[changes->match.lines.at[line].function];
        if (row == DATABASE_NONE)
            continue;
        double growth = ledger->line_growth.at[line];
        offer_part(&rows[row].lines, &rows[row].change, (struct change_part){line, growth});
        against[row] = fmax(against[row], -growth / change_growth(&rows[row].change));
    }
    /* An edit inside a function moves cost from line to line, and then none of them is to blame. */
    for (size_t row = 0; row < changes->functions.count; row++)
        if (against[row] > 0.5)
            rows[row].lines.count = 0;
    free(against);
}

/* Whether the function changed with its callees, mostly by `unexplained`. One that only one side
 * has may be a mere wrapper, or have been inlined there without a trace. One that holds
 * nearly all, as main does, only repeats the total. */
static bool changed_with_callees(struct change *out, const struct ledger *ledger, uint32_t function,
                                 double unexplained)
{
    *out = measure(ledger, ACCOUNT_INCLUSIVE, function);
    struct change total = measure(ledger, ACCOUNT_TOTAL, 0);
    if (!out->cost[SIDE_OLD] || !out->cost[SIDE_NEW] ||
        sum_of_sides(out) > NEARLY_ALL * sum_of_sides(&total) ||
        !(fabs(change_growth(out)) > ledger->gate) || unexplained / change_growth(out) < MOST)
        return false;
    *out = judge(ledger, ACCOUNT_INCLUSIVE, function);
    return is_called(out);
}

/* Growth that no function's own cost was called for rises through the callers, and stops at the
 * first that it makes a change in. A path's number is above its caller's. */
static void judge_callers(struct changes *changes, const struct ledger *ledger,
                          const uint32_t *row_of)
{
    const struct match *match = &changes->match;
    double *unexplained = alloc_zeroed(match->paths.count, sizeof *unexplained);
    bool *is_named = alloc_zeroed(match->functions.count, sizeof *is_named);
    for (uint32_t path = match->paths.count; path--;) {
        struct path_key key = match->paths.at[path];
        uint32_t row = row_of[key.function];
        const struct change *self =
            row == DATABASE_NONE ? NULL : &changes->functions.at[row].change;
        bool self_is_called = self && is_called(self) && fabs(change_growth(self)) > ledger->gate;
        double own = self_is_called ? 0 : amount_at(&ledger->path_growth, path);
        double growth = unexplained[path] + own;
        struct change change;
        if (key.caller == DATABASE_NONE || is_named[key.function])
            continue;
        if (self_is_called || fabs(unexplained[path]) <= fabs(own) ||
            !changed_with_callees(&change, ledger, key.function, growth)) {
            unexplained[key.caller] += growth;
            continue;
        }
        is_named[key.function] = true;
        row = add_row(changes, key.function, change);
        changes->functions.at[row].includes_callees = true;
        offer_part(&changes->functions.at[row].paths, &change, (struct change_part){path, growth});
    }
    free(is_named);
    free(unexplained);
}

static int compare_functions(const void *left, const void *right)
{
    const struct function_change *a = left, *b = right;
    return COMPARE(change_growth(&b->change), change_growth(&a->change))
               ?: strcmp(a->name, b->name);
}

static void free_ledger(struct ledger *ledger)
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

void changes_find(struct changes *out, const struct run_set sides[SIDE_COUNT], double threshold,
                  double gate)
{
    *out = (struct changes){0};
    struct ledger ledger = {.sides = sides, .threshold = threshold, .gate = gate};
    for (int side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < sides[side].count; i++)
            match_survey(&out->match, sides[side].at[i].db);
    for (int side = 0; side < SIDE_COUNT; side++) {
        ledger.runs[side] = alloc_zeroed(sides[side].count, sizeof(struct run_accounts));
        for (size_t i = 0; i < sides[side].count; i++)
            enter_run(&ledger, out, side, i);
    }
    sum_paths(out);
    ledger.usual_wobble = find_usual_wobble(&ledger, out->match.functions.count);
    out->total = judge(&ledger, ACCOUNT_TOTAL, 0);
    uint32_t *row_of = alloc_zeroed(out->match.functions.count, sizeof *row_of);
    vec_reserve(&out->functions, 1);
    judge_functions(out, &ledger, row_of);
    find_parts(out, &ledger, row_of);
    judge_callers(out, &ledger, row_of);
    vec_sort(&out->functions, compare_functions);
    free(row_of);
    free_ledger(&ledger);
}

void changes_free(struct changes *changes)
{
    match_free(&changes->match);
    vec_free(&changes->functions);
    vec_free(&changes->paths);
}

name_list changes_path_names(const struct changes *changes, uint32_t path)
{
    const struct match *match = &changes->match;
    name_list names = {0};
    for (; path != DATABASE_NONE; path = match->paths.at[path].caller) {
        uint32_t function = match->paths.at[path].function;
        const char *name = strtab_get(&match->texts, match->functions.at[function].name);
        if (!name_is_plain_root(name))
            vec_push(&names, name);
    }
    for (size_t i = 0; i < names.count / 2; i++) {
        const char *inner = names.at[i];
        names.at[i] = names.at[names.count - 1 - i];
        names.at[names.count - 1 - i] = inner;
    }
    return names;
}
