/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/waits.h"

#include <math.h>

#include "hpcprof/mpi/clock_map.h"

/* Clocks are not exact, so an arrival may seem to come this share of a call after its end. */
#define OVERSHOOT_SHARE 8

struct wait {
    const struct event *event;
    struct arrival late;
    struct delay_key key;
    int64_t length;
    double ns; /* what it stands for, with those like it that were not recorded */
};

typedef VEC(struct wait) wait_list;

struct search {
    struct ranks *ranks;
    struct waits *waits;
    struct meetings meetings;
};

/* For one block of ranks. */
struct finder {
    const struct search *search;
    struct delays delays;
    VEC(struct step *) steps; /* each rank's */

    /* Of the rank at hand. */
    wait_list waits;
    double ns;
    struct delay_share main_delays[MAIN_DELAYS];
    VEC(double) ns_of_site;
    VEC(struct waiting) waitings;
};

/* Whoever came last before the call ended. A broadcast can end before all have come. */
static struct arrival find_late(const struct finder *finder, const struct rank *rank,
                                const struct event *event, int64_t deadline)
{
    if (event->peer >= 0) {
        const struct rank *partner = world_rank(rank->world, event->peer);
        const struct event *other =
            partner ? event_partner(event, rank, partner, EVENT_ARRIVES) : NULL;
        return other ? arrival_of(partner, partner->clock, other) : (struct arrival){0};
    }
    const struct meeting *meeting = meetings_find(&finder->search->meetings, rank, event);
    if (!meeting)
        return (struct arrival){0};
    return meeting->last.time <= deadline ? meeting->last : meeting->root;
}

/* A wait shorter than the grain passes its threshold in proportion to its length, so each one that
 * does stands for one grain of waiting. */
static void match(struct finder *finder, const struct rank *rank, const struct event *event)
{
    int64_t entry = clock_map_apply(rank->clock, event->own.entry);
    int64_t deadline = entry + event->duration + event->duration / OVERSHOOT_SHARE;
    struct arrival late = find_late(finder, rank, event, deadline);
    if (!late.is_known || late.input == rank->input || late.time > deadline)
        return;
    int64_t length = late.time - entry < event->duration ? late.time - entry : event->duration;
    uint64_t grain =
        1ull << (late.grain_log > event->grain_log ? late.grain_log : event->grain_log);
    if (length <= (int64_t)event_threshold(event->group, event->sequence, grain))
        return;
    double ns = fmax((double)length, (double)grain);
    if (event->polling && event->polling < event->duration)
        ns *= (double)event->polling / (double)event->duration;
    struct delay_key key = {late.input, late.stretch.thread, rank->line_of_frame[event->own.frame]};
    vec_push(&finder->waits, (struct wait){event, late, key, length, ns});
}

static int compare_calls(const struct wait *a, const struct wait *b)
{
    return COMPARE(a->event->own.thread, b->event->own.thread)
               ?: COMPARE(a->event->own.entry, b->event->own.entry);
}

static int compare_longest_first(const void *left, const void *right)
{
    const struct wait *a = left, *b = right;
    return compare_calls(a, b) ?: COMPARE(b->length, a->length) ?: COMPARE(a->event, b->event);
}

/* A call with several partners waits once, for the last. */
static void keep_longest_of_each_call(wait_list *waits)
{
    vec_sort(waits, compare_longest_first);
    size_t kept = 0;
    for (size_t i = 0; i < waits->count; i++)
        if (!kept || compare_calls(&waits->at[kept - 1], &waits->at[i]) != 0)
            waits->at[kept++] = waits->at[i];
    waits->count = kept;
}

/* The waits are an estimate, but the time in each call site is exact, and sets them a limit. */
static void limit_to_sites(struct finder *finder, const struct rank *rank)
{
    struct wait *waits = finder->waits.at;
    struct sums {
        double spent, waited;
    } *sums = alloc_zeroed(rank->origin_count, sizeof *sums);
    for (size_t i = 0; i < rank->site_count; i++)
        sums[rank->sites[i].origin].spent += (double)rank->sites[i].ns;
    for (size_t i = 0; i < finder->waits.count; i++)
        sums[waits[i].event->origin].waited += waits[i].ns;
    for (size_t i = 0; i < finder->waits.count; i++) {
        const struct sums *sum = &sums[waits[i].event->origin];
        /* A loop of tests can have several sites, and its wait is booked on one. */
        if (sum->spent && sum->waited > sum->spent && !waits[i].event->polling)
            waits[i].ns *= sum->spent / sum->waited;
    }
    for (size_t i = 0; i < rank->site_count; i++) {
        const struct sums *sum = &sums[rank->sites[i].origin];
        vec_push(&finder->ns_of_site,
                 (double)rank->sites[i].ns * fmin(1, sum->waited / fmax(1, sum->spent)));
    }
    free(sums);
}

static double chained_share(const struct step *wait)
{
    double work = fmax(0, wait_extra_work_ns(wait));
    double inside = fmax(0, (double)(wait->late.inside - wait->own.inside));
    return inside ? inside / (inside + work) : 0;
}

/* Keeps the largest, in descending order. */
static void offer_main_delay(struct finder *finder, struct delay_share share)
{
    for (struct delay_share *at = finder->main_delays; at < finder->main_delays + MAIN_DELAYS; at++)
        if (share.ns > at->ns) {
            struct delay_share displaced = *at;
            *at = share;
            share = displaced;
        }
}

/* For waits of one thread with one delay. It fills in as many steps. */
static void book(struct finder *finder, const struct rank *rank, const struct wait *waits,
                 struct step *steps, size_t count)
{
    struct witness witness = {rank->input, .steps = {steps, count}};
    for (size_t i = 0; i < count; i++) {
        const struct event *event = waits[i].event;
        steps[i] =
            (struct step){event->own, waits[i].late.stretch, event->duration, event->grain_log};
        witness.ns += waits[i].ns;
        witness.own_ns += waits[i].ns * (1 - chained_share(&steps[i]));
    }
    const struct rank *late = &finder->search->ranks->at[waits->key.late];
    delays_add(&finder->delays, &(struct delay){waits->key,
                                                late->line_of_frame[steps->late.frame],
                                                witness.ns,
                                                witness.ns - witness.own_ns,
                                                {witness}});
    if (witness.ns >= 1)
        vec_push(&finder->waitings,
                 (struct waiting){steps->own.thread, waits->key.context, witness.ns});
    if (waits->event->flags & EVENT_IS_FINALIZE)
        return;
    finder->ns += witness.ns;
    offer_main_delay(finder, (struct delay_share){waits->key, witness.ns});
}

static int compare_delays(const void *left, const void *right)
{
    const struct wait *a = left, *b = right;
    return delay_key_compare(&a->key, &b->key) ?: compare_calls(a, b);
}

static void study_rank(struct finder *finder, const struct rank *rank)
{
    wait_list *waits = &finder->waits;
    waits->count = finder->ns_of_site.count = finder->waitings.count = 0;
    finder->ns = 0;
    memset(finder->main_delays, 0, sizeof finder->main_delays);
    for (size_t i = 0; i < rank->event_count; i++)
        if (rank->events[i].flags & EVENT_WAITS)
            match(finder, rank, &rank->events[i]);
    keep_longest_of_each_call(waits);
    limit_to_sites(finder, rank);
    vec_sort(waits, compare_delays);
    struct step *steps = alloc_resize(NULL, waits->count, sizeof *steps);
    vec_push(&finder->steps, steps); /* NOLINT(bugprone-sizeof-expression) */
    for (size_t first = 0, end = 0; first < waits->count; first = end) {
        while (end < waits->count &&
               delay_key_compare(&waits->at[end].key, &waits->at[first].key) == 0 &&
               waits->at[end].event->own.thread == waits->at[first].event->own.thread)
            end++;
        book(finder, rank, waits->at + first, steps + first, end - first);
    }
}

static int shelve_rank(const struct finder *finder, size_t input, struct error *err)
{
    struct waits *waits = finder->search->waits;
    size_t main_count = 0;
    while (main_count < MAIN_DELAYS && finder->main_delays[main_count].ns)
        main_count++;
    parcel bytes = {0};
    parcel_put(&bytes, &finder->ns);
    parcel_put_items(&bytes, finder->main_delays, main_count, sizeof *finder->main_delays);
    parcel_put_array(&bytes, &finder->ns_of_site);
    parcel_put_array(&bytes, &finder->waitings);
    int rc = shelf_put(&waits->of_ranks, input, &bytes, err);
    vec_free(&bytes);
    __atomic_fetch_add(&waits->ranks_that_waited, finder->waitings.count > 0, __ATOMIC_RELAXED);
    return rc;
}

struct rank_waits waits_of_rank(struct waits *waits, size_t input)
{
    struct rank_waits out = {0};
    struct cursor in = shelf_get(&waits->of_ranks, input);
    if (!in.left)
        return out;
    parcel_take(&in, &out.ns);
    parcel_take_view(&in, &out.main_delays);
    parcel_take_view(&in, &out.ns_of_site);
    parcel_take_view(&in, &out.waitings);
    return out;
}

static int study_block(void *state, size_t block, struct error *err)
{
    const struct search *search = state;
    struct finder finder = {.search = search};
    struct range inputs = ranks_of_block(search->ranks, block);
    int rc = 0;
    for (size_t i = inputs.first; rc == 0 && i < inputs.end; i++) {
        const struct rank *rank = &search->ranks->at[i];
        if (!rank->world)
            continue;
        study_rank(&finder, rank);
        ranks_count_reading(search->ranks, rank);
        rc = shelve_rank(&finder, i, err);
    }
    rc = rc ?: delays_send(&finder.delays, &search->waits->delays, block, search->ranks, err);
    delays_free(&finder.delays);
    for (size_t i = 0; i < finder.steps.count; i++)
        free(finder.steps.at[i]);
    vec_free(&finder.steps);
    vec_free(&finder.waits);
    vec_free(&finder.ns_of_site);
    vec_free(&finder.waitings);
    return rc;
}

int waits_find(struct waits *waits, struct ranks *ranks, struct error *err)
{
    struct search search = {ranks, .waits = waits};
    int rc = meetings_add_all(&search.meetings, ranks, err)
                 ?: ranks_work(ranks, "finding waits", study_block, &search, err)
                 ?: shelf_open(&waits->of_ranks, SHELF_ALL, err)
                 ?: shelf_open(&waits->delays, SHELF_ALL, err);
    team_sum(ranks->team, &waits->ranks_that_waited, 1);
    meetings_free(&search.meetings);
    return rc;
}

void waits_init(struct waits *out, const struct team *team)
{
    *out = (struct waits){0};
    shelf_init(&out->of_ranks, team, "waits");
    shelf_init(&out->delays, team, "delays");
}

void waits_free(struct waits *waits)
{
    shelf_free(&waits->of_ranks);
    shelf_free(&waits->delays);
}
