/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/changes.h"

#include <math.h>

#include "hpcview/model/ledger.h"

/* How the false alarms are shared out. */
#define ALARMS_OF_TOTAL 0.2
#define ALARMS_OF_SELF 0.7
#define ALARMS_OF_INCLUSIVE 0.1

#define LEAST_LISTED_SHARE 0.001 /* of the total */
#define LEAST_PART_SHARE 0.2     /* of a function's change */
#define MOST 0.6
#define NEARLY_ALL 0.9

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
        struct series before = ledger_series(ledger, SIDE_OLD, ACCOUNT_SELF, function);
        struct series after = ledger_series(ledger, SIDE_NEW, ACCOUNT_SELF, function);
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
    return (struct change){.cost = {ledger_series(ledger, SIDE_OLD, account, id).mean,
                                    ledger_series(ledger, SIDE_NEW, account, id).mean}};
}

/* Functions share the false alarms as they share the cost, so that thousands of small ones neither
 * raise alarms nor blunt the test of a large one. */
static struct change judge(const struct ledger *ledger, enum account account, uint32_t id)
{
    static const double alarms[] = {ALARMS_OF_SELF, ALARMS_OF_INCLUSIVE, ALARMS_OF_TOTAL};
    struct series before = ledger_series(ledger, SIDE_OLD, account, id);
    struct series after = ledger_series(ledger, SIDE_NEW, account, id);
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

void changes_find(struct changes *out, const struct run_set sides[SIDE_COUNT], double threshold,
                  double gate)
{
    *out = (struct changes){0};
    struct ledger ledger;
    ledger_make(&ledger, out, sides);
    ledger.threshold = threshold;
    ledger.gate = gate;
    ledger.usual_wobble = find_usual_wobble(&ledger, out->match.functions.count);
    out->total = judge(&ledger, ACCOUNT_TOTAL, 0);
    uint32_t *row_of = alloc_zeroed(out->match.functions.count, sizeof *row_of);
    vec_reserve(&out->functions, 1);
    judge_functions(out, &ledger, row_of);
    find_parts(out, &ledger, row_of);
    judge_callers(out, &ledger, row_of);
    vec_sort(&out->functions, compare_functions);
    free(row_of);
    ledger_free(&ledger);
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
