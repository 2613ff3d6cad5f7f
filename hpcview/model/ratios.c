/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/ratios.h"

#include <math.h>

#include "hpcview/model/selection.h"

/* The selection leaves nothing of a metric that it cannot narrow, which is not a cost of zero. */
static void mark_unknown(struct ratios *ratios, uint32_t metric)
{
    struct error ignored;
    if (selection_check_metric(ratios->db, metric, &ignored) < 0)
        for (size_t i = 0; i < ratios->list.count; i++)
            ratios->is_unknown[i] |= formula_uses(&ratios->list.at[i].formula, metric);
}

int ratios_init(struct ratios *out, const struct database *db, const char *const *definitions,
                size_t count, struct error *err)
{
    *out = (struct ratios){db, derived_of(db),
                           .profiles = alloc_zeroed(db->metrics.count, sizeof *out->profiles)};
    for (size_t i = 0; i < count; i++)
        if (derived_add(&out->list, db, definitions[i], err) < 0)
            return -1;
    for (uint32_t metric = 0; metric < db->metrics.count; metric++)
        for (size_t i = 0; i < out->list.count && !out->profiles[metric].db; i++)
            if (formula_uses(&out->list.at[i].formula, metric)) {
                profile_init(&out->profiles[metric], db, metric);
                mark_unknown(out, metric);
            }
    return 0;
}

void ratios_free(struct ratios *ratios)
{
    for (size_t i = 0; i < ratios->db->metrics.count; i++)
        profile_free(&ratios->profiles[i]);
    free(ratios->profiles);
    vec_free(&ratios->list);
}

/* One operand is enough: where misses are rare, their having few samples is the result. A metric
 * that has a cost and no samples was counted exactly. */
static bool is_well_sampled(const struct ratios *ratios, const struct formula *formula,
                            const double *costs)
{
    for (uint32_t metric = 0; metric < ratios->db->metrics.count; metric++) {
        const struct db_metric *about = &ratios->db->metrics.at[metric];
        bool is_exact = !about->samples && !about->asked_hz;
        if (formula_uses(formula, metric) && costs[metric] > 0 &&
            (is_exact || costs[metric] * (double)about->samples >=
                             RATIO_MIN_SAMPLES * ratios->profiles[metric].total))
            return true;
    }
    return false;
}

static struct ratio_values evaluate(const struct ratios *ratios, const double *costs)
{
    struct ratio_values values = {0};
    for (size_t i = 0; i < ratios->list.count; i++) {
        const struct formula *formula = &ratios->list.at[i].formula;
        bool has_value = !ratios->is_unknown[i] && is_well_sampled(ratios, formula, costs);
        values.at[i] = has_value ? formula_evaluate(formula, costs) : NAN;
    }
    return values;
}

struct ratio_values ratios_of_run(const struct ratios *ratios)
{
    double *costs = alloc_zeroed(ratios->db->metrics.count, sizeof *costs);
    for (size_t metric = 0; metric < ratios->db->metrics.count; metric++)
        costs[metric] = ratios->profiles[metric].total;
    struct ratio_values values = evaluate(ratios, costs);
    free(costs);
    return values;
}

static struct tally tally_row(const struct profile *profile, const struct view_row *row)
{
    struct tally tally = {0};
    if (!row->members.count)
        tally_add(&tally, profile, row->context, profile->self[row->context]);
    for (size_t i = 0; i < row->members.count; i++) {
        uint32_t context = row->members.at[i].origin;
        tally_add(&tally, profile, context, profile->self[context]);
    }
    return tally;
}

struct ratio_values ratios_of_row(const struct ratios *ratios, const struct view_row *row,
                                  enum view_order cost)
{
    double *costs = alloc_zeroed(ratios->db->metrics.count, sizeof *costs);
    for (size_t metric = 0; metric < ratios->db->metrics.count; metric++)
        if (ratios->profiles[metric].db) {
            struct tally tally = tally_row(&ratios->profiles[metric], row);
            costs[metric] = cost == ORDER_SELF ? tally.self : tally.inclusive;
        }
    struct ratio_values values = evaluate(ratios, costs);
    free(costs);
    return values;
}

static double self_cost_of(const hot_spots *spots, uint32_t source)
{
    for (size_t i = 0; i < spots->count; i++)
        if (spots->at[i].source == source)
            return spots->at[i].cost.self;
    return 0;
}

void ratios_of_spots(struct ratio_values *out, const struct ratios *ratios,
                     hot_spots (*find)(const struct profile *), const struct hot_spot *spots,
                     size_t count)
{
    size_t width = ratios->db->metrics.count;
    double *costs = alloc_zeroed(count * width, sizeof *costs);
    for (size_t metric = 0; metric < width; metric++) {
        if (!ratios->profiles[metric].db)
            continue;
        hot_spots found = find(&ratios->profiles[metric]);
        for (size_t i = 0; i < count; i++)
            costs[i * width + metric] = self_cost_of(&found, spots[i].source);
        vec_free(&found);
    }
    for (size_t i = 0; i < count; i++)
        out[i] = evaluate(ratios, costs + i * width);
    free(costs);
}
