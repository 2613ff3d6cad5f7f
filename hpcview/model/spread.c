/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/spread.h"

#include "hpcview/model/openmp.h"
#include "hpcview/model/selection.h"

double *spread_marked_costs(const struct profile *profile, const bool *marks)
{
    const struct database *db = profile->db;
    double *costs = alloc_zeroed(db->threads.count, sizeof *costs);
    for (size_t t = 0; t < db->threads.count; t++) {
        const struct db_thread *thread = &db->threads.at[t];
        double sum = 0;
        for (size_t i = 0; i < thread->value_count; i++) {
            const struct db_value *value = &db->values.at[thread->first_value + i];
            if (marks[value->context] && value->metric == profile->metric)
                sum += value->value;
        }
        costs[t] = sum;
    }
    return costs;
}

double *spread_thread_costs(const struct profile *profile, uint32_t source)
{
    bool *marks = openmp_waiting_contexts(profile);
    for (size_t context = 0; context < profile->db->contexts.count; context++)
        marks[context] =
            !marks[context] &&
            (source == DATABASE_NONE || source == profile_source(profile, profile->frame[context]));
    double *costs = spread_marked_costs(profile, marks);
    free(marks);
    return costs;
}

void spread_add(struct spread *spread, uint32_t at, double cost)
{
    if (!spread->count || cost < spread->least) {
        spread->least = cost;
        spread->least_at = at;
    }
    if (!spread->count || cost > spread->most) {
        spread->most = cost;
        spread->most_at = at;
    }
    spread->sum += cost;
    spread->count++;
}

struct spread spread_over_ranks(const struct database *db, const double *costs)
{
    double *by_process = alloc_zeroed(db->processes.count, sizeof *by_process);
    for (size_t t = 0; t < db->threads.count; t++)
        by_process[db->threads.at[t].process] += costs[t];
    struct spread spread = {0};
    for (size_t p = 0; p < db->processes.count; p++)
        if (db->processes.at[p].rank >= 0 && selection_has_process(db, p))
            spread_add(&spread, p, by_process[p]);
    free(by_process);
    return spread;
}

bool *spread_busy_threads(const struct database *db, const double *all_costs)
{
    double *busiest = alloc_zeroed(db->processes.count, sizeof *busiest);
    for (size_t t = 0; t < db->threads.count; t++)
        if (all_costs[t] > busiest[db->threads.at[t].process])
            busiest[db->threads.at[t].process] = all_costs[t];
    bool *is_busy = alloc_zeroed(db->threads.count, sizeof *is_busy);
    for (size_t t = 0; t < db->threads.count; t++) {
        uint32_t process = db->threads.at[t].process;
        is_busy[t] = db->processes.at[process].rank >= 0 &&
                     all_costs[t] > SPREAD_IDLE_SHARE * busiest[process];
    }
    free(busiest);
    return is_busy;
}

struct spread spread_over_threads(const struct database *db, const double *costs,
                                  const double *all_costs)
{
    bool *is_busy = spread_busy_threads(db, all_costs);
    struct spread spread = {0};
    for (size_t t = 0; t < db->threads.count; t++)
        if (is_busy[t])
            spread_add(&spread, t, costs[t]);
    free(is_busy);
    return spread;
}
