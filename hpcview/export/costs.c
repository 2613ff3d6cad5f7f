/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/export/costs.h"

#include <math.h>

/* What one thread has in one frame's own code. All zeros between threads. */
struct sighting {
    double seen, cost; /* by the timeline, and by the profile */
};

uint64_t costs_round(double *carried, double value)
{
    *carried += fmin(value, 0x1p62);
    double whole = fmax(floor(*carried + 0.5), 0);
    *carried -= whole;
    return (uint64_t)whole;
}

static const struct database *db_of(const struct costs *costs)
{
    return costs->paths->profile->db;
}

void costs_init(struct costs *out, struct paths *paths, uint32_t metric)
{
    const struct database *db = paths->profile->db;
    double seconds = metric_seconds_per_unit(db, metric);
    bool is_bytes = metric_is_bytes(db, metric);
    *out = (struct costs){
        .paths = paths,
        .metric = metric,
        .unit = seconds    ? COST_NANOSECONDS
                : is_bytes ? COST_BYTES
                           : COST_COUNT,
        .scale = seconds ? seconds * 1e9 : 1,
        .sightings = alloc_zeroed(db->contexts.count, sizeof *out->sightings),
        .sums = alloc_zeroed(paths->stacks.count, sizeof *out->sums),
    };
}

void costs_free(struct costs *costs)
{
    vec_free(&costs->list);
    vec_free(&costs->summed);
    vec_free(&costs->selected.room);
    free(costs->sightings);
    free(costs->sums);
}

static void add_cost(struct costs *costs, struct cost cost, double value)
{
    cost.amount = costs_round(&costs->carried, value * costs->scale);
    costs->total += cost.amount;
    if (cost.amount)
        vec_push(&costs->list, cost);
}

static void add_to_sum(struct costs *costs, uint32_t context, double value)
{
    uint32_t stack = costs->paths->stack_of[context];
    if (!value || stack == DATABASE_NONE)
        return;
    if (!costs->sums[stack])
        vec_push(&costs->summed, stack);
    costs->sums[stack] += value;
}

static void list_sums(struct costs *costs, uint32_t thread)
{
    const struct database *db = db_of(costs);
    uint64_t time_ns = 0;
    if (thread != DATABASE_NONE) {
        const struct db_process *process = &db->processes.at[db->threads.at[thread].process];
        time_ns = process->start_ns + process->elapsed_ns;
    }
    costs->timed_count = costs->list.count;
    if (costs->timed_count && costs->list.at[costs->timed_count - 1].time_ns > time_ns)
        time_ns = costs->list.at[costs->timed_count - 1].time_ns;
    for (size_t i = 0; i < costs->summed.count; i++) {
        uint32_t stack = costs->summed.at[i];
        add_cost(costs, (struct cost){time_ns, .stack = stack}, costs->sums[stack]);
        costs->sums[stack] = 0;
    }
    costs->summed.count = 0;
}

static const struct db_value *value_at(const struct database *db, uint32_t thread, size_t index)
{
    return &db->values.at[db->threads.at[thread].first_value + index];
}

void costs_read_sums(struct costs *costs, uint32_t thread)
{
    const struct database *db = db_of(costs);
    costs->list.count = costs->total = 0;
    if (thread == DATABASE_NONE) {
        for (uint32_t line = 0; line < db->contexts.count; line++)
            if (context_scope(db, line)->kind == CONTEXT_LINE)
                add_to_sum(costs, line, metric_costs(db, costs->metric)[line]);
    } else {
        for (size_t i = 0; i < db->threads.at[thread].value_count; i++)
            if (value_at(db, thread, i)->metric == costs->metric)
                add_to_sum(costs, value_at(db, thread, i)->context, value_at(db, thread, i)->value);
    }
    list_sums(costs, thread);
}

bool costs_are_estimates(const struct database *db, size_t thread)
{
    return db->timelines.count && db->timelines.at[thread].is_thinned &&
           !(db->selection && db->selection->is_by_time);
}

void costs_warn_of_estimates(const struct database *db)
{
    for (size_t thread = 0; thread < db->threads.count; thread++)
        if (selection_has_thread(db, thread) && costs_are_estimates(db, thread)) {
            say("the timeline was thinned, so here each thread's total is exact, but its "
                "functions' "
                "shares are estimates; hpcrun -t keeps every sample");
            return;
        }
}

static struct sighting *sighting_of(const struct costs *costs, uint32_t line)
{
    return &costs->sightings[costs->paths->profile->frame[line]];
}

/* Finds the cost of the frames that were seen, and sums what the timeline does not stand for. A
 * thinned one misses many frames, and stands for those too: then the result is the factor for its
 * entries. */
static double weigh_frames(struct costs *costs, uint32_t thread, bool is_thinned)
{
    const struct database *db = db_of(costs);
    double stood_for = 0, seen = 0;
    for (size_t i = 0; i < db->threads.at[thread].value_count; i++) {
        const struct db_value *value = value_at(db, thread, i);
        struct sighting *sighting = sighting_of(costs, value->context);
        if (value->metric != costs->metric || !value->value)
            continue;
        if (sighting->seen > 0) {
            seen += sighting->cost ? 0 : sighting->seen;
            sighting->cost += value->value;
            stood_for += value->value;
        } else if (is_thinned && context_scope(db, value->context)->module) {
            stood_for += value->value;
        } else {
            add_to_sum(costs, value->context, value->value);
        }
    }
    return is_thinned && seen > 0 ? stood_for / seen : 0;
}

int costs_read_timeline(struct costs *costs, uint32_t thread, struct error *err)
{
    if (selection_samples(&costs->selected, db_of(costs), thread, err) < 0)
        return -1;
    db_samples samples = costs->selected.samples;
    double seen = 0;
    for (size_t i = 0; i < samples.count; i++)
        if (samples.at[i].metric == costs->metric) {
            sighting_of(costs, samples.at[i].context)->seen += samples.at[i].value;
            seen += samples.at[i].value;
        }
    double factor =
        weigh_frames(costs, thread, seen > 0 && costs_are_estimates(db_of(costs), thread));
    costs->list.count = costs->total = 0;
    for (size_t i = 0; i < samples.count; i++) {
        const struct db_sample *sample = &samples.at[i];
        const struct sighting *sighting = sighting_of(costs, sample->context);
        if (sample->metric == costs->metric && sighting->cost > 0)
            add_cost(costs,
                     (struct cost){sample->time_ns, 0,
                                   paths_of_sample(costs->paths, sample->context), sample->cpu,
                                   sample->in_kernel},
                     sample->value * (factor ?: sighting->cost / sighting->seen));
    }
    for (size_t i = 0; i < samples.count; i++)
        *sighting_of(costs, samples.at[i].context) = (struct sighting){0};
    list_sums(costs, thread);
    return 0;
}

int costs_count_samples(uint64_t *out, struct costs *costs, struct error *err)
{
    *out = 0;
    for (size_t thread = 0; thread < db_of(costs)->threads.count; thread++) {
        if (selection_samples(&costs->selected, db_of(costs), thread, err) < 0)
            return -1;
        for (size_t i = 0; i < costs->selected.samples.count; i++)
            *out += costs->selected.samples.at[i].metric == costs->metric;
    }
    return 0;
}

uint64_t costs_count_sums(const struct costs *costs)
{
    const struct database *db = db_of(costs);
    uint64_t count = 0;
    for (size_t i = 0; i < db->values.count; i++)
        count += db->values.at[i].metric == costs->metric;
    return count;
}
