/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/intervals.h"

#include "hpcview/model/selection.h"

/* Threads are in order of process, and then of number. */
static size_t first_thread_of(const struct database *db, size_t thread)
{
    size_t low = 0;
    for (size_t high = thread; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (db->threads.at[middle].process < db->threads.at[thread].process)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int interval_walk_begin(struct interval_walk *out, const struct database *db, size_t thread,
                        struct error *err)
{
    *out = (struct interval_walk){0};
    size_t main_thread = first_thread_of(db, thread);
    if (database_slices(&out->own, db, thread, err) < 0 ||
        (main_thread != thread && database_slices(&out->main, db, main_thread, err) < 0))
        return -1;
    for (size_t i = 0; out->main.count && i < out->own.count; i++)
        if (out->own.at[i].duration_ns)
            intern(&out->own_names, out->own.at[i].name);
    return 0;
}

void interval_walk_free(struct interval_walk *walk)
{
    intern_free(&walk->own_names);
    vec_free(&walk->open);
}

static void open_slice(struct interval_walk *walk, const struct db_slice *slice)
{
    size_t i = 0;
    while (i < walk->open.count && walk->open.at[i].name != slice->name)
        i++;
    if (i == walk->open.count)
        vec_push(&walk->open, (struct open_interval){slice->name, 0});
    if (slice_end_ns(slice) > walk->open.at[i].end_ns)
        walk->open.at[i].end_ns = slice_end_ns(slice);
}

static void advance(struct interval_walk *walk, db_slices *slices, uint64_t time_ns)
{
    for (; slices->count && slices->at->start_ns <= time_ns; slices->at++, slices->count--)
        if (slice_end_ns(slices->at) > time_ns &&
            (slices == &walk->own ||
             intern_find(&walk->own_names, &slices->at->name) == INTERN_ABSENT))
            open_slice(walk, slices->at);
}

void interval_walk_to(struct interval_walk *walk, uint64_t time_ns)
{
    size_t kept = 0;
    for (size_t i = 0; i < walk->open.count; i++)
        if (walk->open.at[i].end_ns > time_ns)
            walk->open.at[kept++] = walk->open.at[i];
    walk->open.count = kept;
    advance(walk, &walk->own, time_ns);
    advance(walk, &walk->main, time_ns);
}

/* When `open` may next change. */
static uint64_t next_change_ns(const struct interval_walk *walk)
{
    uint64_t next_ns = walk->own.count ? walk->own.at->start_ns : UINT64_MAX;
    if (walk->main.count && walk->main.at->start_ns < next_ns)
        next_ns = walk->main.at->start_ns;
    for (size_t i = 0; i < walk->open.count; i++)
        if (walk->open.at[i].end_ns < next_ns)
            next_ns = walk->open.at[i].end_ns;
    return next_ns;
}

/* Adds the samples at the front that have one metric and the same intervals; returns how many. */
static size_t add_stretch(struct interval_costs *costs, struct interval_walk *walk,
                          const struct db_sample *samples, size_t most)
{
    interval_walk_to(walk, samples->time_ns);
    uint64_t end_ns = next_change_ns(walk);
    double sum = samples->value;
    size_t count = 1;
    while (count < most && samples[count].time_ns < end_ns &&
           samples[count].metric == samples->metric)
        sum += samples[count++].value;
    for (size_t i = 0; i < walk->open.count; i++) {
        uint32_t id =
            intern(&costs->keys, (struct interval_key){walk->open.at[i].name, samples->metric});
        if (id == costs->values.count)
            vec_push(&costs->values, 0);
        costs->values.at[id] += sum;
    }
    return count;
}

int interval_costs_add(struct interval_costs *costs, const struct database *db, size_t thread,
                       struct error *err)
{
    struct interval_walk walk;
    struct selected_samples selected = {0};
    int rc = interval_walk_begin(&walk, db, thread, err);
    if (rc == 0 && (walk.own.count || walk.main.count))
        rc = selection_samples(&selected, db, thread, err);
    for (size_t i = 0; rc == 0 && i < selected.samples.count;)
        i += add_stretch(costs, &walk, selected.samples.at + i, selected.samples.count - i);
    vec_free(&selected.room);
    interval_walk_free(&walk);
    return rc;
}

void interval_costs_free(struct interval_costs *costs)
{
    intern_free(&costs->keys);
    vec_free(&costs->values);
}

struct totals_by_name {
    INTERNED(uint32_t) names;
    interval_totals *totals; /* as the names */
};

static struct interval_total *total_of(struct totals_by_name *all, uint32_t name)
{
    uint32_t id = intern(&all->names, name);
    if (id == all->totals->count)
        vec_push(all->totals, (struct interval_total){.name = name});
    return &all->totals->at[id];
}

static int count_slices(struct totals_by_name *all, const struct database *db, size_t thread,
                        struct error *err)
{
    db_slices slices = {0};
    if (selection_has_thread(db, thread) && database_slices(&slices, db, thread, err) < 0)
        return -1;
    for (size_t i = 0; i < slices.count; i++) {
        const struct db_slice *slice = &slices.at[i];
        if (!slice->duration_ns || !selection_overlaps(db, slice->start_ns, slice_end_ns(slice)))
            continue;
        struct interval_total *total = total_of(all, slice->name);
        total->count++;
        if (slice->duration_ns != SLICE_OPEN) {
            total->ended++;
            total->ended_ns += (uint64_t)slice->duration_ns;
        }
    }
    return 0;
}

static int compare_totals(const void *left, const void *right)
{
    const struct interval_total *a = left, *b = right;
    return COMPARE(b->cost, a->cost) ?: COMPARE(b->ended_ns, a->ended_ns) ?: COMPARE(a->name, b->name);
}

int interval_find_totals(interval_totals *out, const struct database *db, uint32_t metric,
                         struct error *err)
{
    *out = (interval_totals){0};
    struct totals_by_name all = {.totals = out};
    struct interval_costs costs = {0};
    int rc = 0;
    for (size_t thread = 0; rc == 0 && thread < db->threads.count; thread++)
        rc = count_slices(&all, db, thread, err) ?: interval_costs_add(&costs, db, thread, err);
    for (size_t i = 0; i < costs.keys.count; i++)
        if (costs.keys.at[i].metric == metric)
            total_of(&all, costs.keys.at[i].name)->cost = costs.values.at[i];
    vec_sort(out, compare_totals);
    interval_costs_free(&costs);
    intern_free(&all.names);
    return rc;
}
