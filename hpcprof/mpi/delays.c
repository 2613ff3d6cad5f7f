/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/delays.h"

#include <math.h>

#include "hpcprof/mpi/clock_map.h"

/* Clocks are not exact, so an arrival may seem to come this share of a call after its end. */
#define OVERSHOOT_SHARE 8

struct wait {
    struct event *event;
    struct rank *late;
    int64_t length;
    double ns; /* what it stands for, with those like it that were not recorded */
    uint32_t site, delay;
};

typedef VEC(struct wait) wait_list;

struct delay_key {
    uint32_t rank, thread, context;
};

struct finder {
    const struct world *world;
    const struct meetings *meetings;
    wait_list waits; /* of the rank at hand */
    delay_list delays;
    INTERNED(struct delay_key) keys;
};

void charge_rank(const struct world *world, const char *metric, const struct rank *rank,
                 uint32_t thread, uint32_t context, double ns)
{
    if (ns < 1)
        return;
    struct measurement_metric described = {.name = (char *)metric, .unit = UNIT_SECONDS};
    outcome_charge(world->outcome, rank->first_thread + thread, context,
                   outcome_metric(world->outcome, &described), rint(ns) / 1e9);
}

/* Whoever came last before the call ended. A broadcast can end before all have come. */
static struct arrival find_late(const struct finder *finder, const struct rank *rank,
                                const struct event *event, int64_t deadline)
{
    if (event->peer >= 0) {
        struct rank *partner = world_rank(finder->world, event->peer);
        const struct event *other =
            partner ? event_partner(event, rank, partner, EVENT_ARRIVES) : NULL;
        return other ? arrival_of(partner, other) : (struct arrival){0};
    }
    const struct meeting *meeting = meetings_find(finder->meetings, event);
    if (!meeting)
        return (struct arrival){0};
    return meeting->last.time <= deadline ? meeting->last : meeting->root;
}

/* A wait shorter than the grain passes its threshold in proportion to its length, so each one that
 * does stands for one grain of waiting. */
static void match(struct finder *finder, const struct rank *rank, struct event *event)
{
    int64_t entry = clock_map_apply(rank->clock, event->own.entry);
    int64_t deadline = entry + event->duration + event->duration / OVERSHOOT_SHARE;
    struct arrival late = find_late(finder, rank, event, deadline);
    if (!late.rank || late.rank == rank || late.time > deadline)
        return;
    int64_t length = late.time - entry < event->duration ? late.time - entry : event->duration;
    uint64_t grain =
        1ull << (late.grain_log > event->grain_log ? late.grain_log : event->grain_log);
    if (length <= (int64_t)event_threshold(event->group, event->sequence, grain))
        return;
    double ns = fmax((double)length, (double)grain);
    if (event->polling && event->polling < event->duration)
        ns *= (double)event->polling / (double)event->duration;
    event->late = late.stretch;
    vec_push(&finder->waits, (struct wait){event, late.rank, length, .ns = ns});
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

struct site_key {
    uint64_t function_addr, caller_addr;
    uint32_t caller_module, thread;
};

static struct site_key key_of_site(const struct merged *merged, uint32_t thread, uint32_t frame)
{
    const struct measurement_node *function = &merged->frames.at[frame];
    const struct measurement_node *caller =
        function->parent == MEASUREMENT_NONE ? function : &merged->frames.at[function->parent];
    return (struct site_key){function->file_addr, caller->file_addr, caller->module, thread};
}

/* The waits are an estimate, but the time in each call site is exact, and sets them a limit. */
static void limit_to_sites(wait_list *waits, struct rank *rank, const struct merged *merged)
{
    INTERNED(struct site_key) keys = {0};
    struct sums {
        double spent, waited;
    } *sums = alloc_zeroed(rank->sites.count + waits->count, sizeof *sums);
    for (size_t i = 0; i < rank->sites.count; i++) {
        const struct call_site *site = &rank->sites.at[i];
        sums[intern(&keys, key_of_site(merged, site->thread, site->frame))].spent +=
            (double)site->ns;
    }
    for (size_t i = 0; i < waits->count; i++) {
        struct wait *wait = &waits->at[i];
        wait->site =
            intern(&keys, key_of_site(merged, wait->event->own.thread, wait->event->own.frame));
        sums[wait->site].waited += wait->ns;
    }
    for (size_t i = 0; i < waits->count; i++) {
        const struct sums *sum = &sums[waits->at[i].site];
        /* A loop of tests can have several sites, and its wait is booked on one. */
        if (sum->spent && sum->waited > sum->spent && !waits->at[i].event->polling)
            waits->at[i].ns *= sum->spent / sum->waited;
    }
    for (size_t i = 0; i < rank->sites.count; i++) {
        struct call_site *site = &rank->sites.at[i];
        const struct sums *sum =
            &sums[intern(&keys, key_of_site(merged, site->thread, site->frame))];
        site->wait_ns = (double)site->ns * fmin(1, sum->waited / fmax(1, sum->spent));
    }
    free(sums);
    intern_free(&keys);
}

static void assign_delay(struct finder *finder, struct wait *wait)
{
    const struct event *event = wait->event;
    uint32_t context = finder->world->outcome->line_of_frame[event->own.frame];
    wait->delay = intern(&finder->keys, (struct delay_key){(uint32_t)wait->late->number,
                                                           event->late.thread, context});
    if (wait->delay == finder->delays.count)
        vec_push(&finder->delays, (struct delay){.late = wait->late,
                                                 .late_thread = event->late.thread,
                                                 .late_frame = event->late.frame,
                                                 .context = context});
}

static double chained_share(const struct event *wait)
{
    double work = fmax(0, wait_extra_work_ns(wait));
    double inside = fmax(0, (double)(wait->late.inside - wait->own.inside));
    return inside ? inside / (inside + work) : 0;
}

/* Both keep the largest, in descending order. */
static void offer_witness(struct delay *delay, struct witness witness)
{
    for (struct witness *at = delay->witnesses; at < delay->witnesses + WITNESSES; at++)
        if (witness.ns > at->ns) {
            struct witness displaced = *at;
            *at = witness;
            witness = displaced;
        }
}

static void offer_main_delay(struct rank *rank, struct delay_share share)
{
    for (struct delay_share *at = rank->main_delays; at < rank->main_delays + MAIN_DELAYS; at++)
        if (share.ns > at->ns) {
            struct delay_share displaced = *at;
            *at = share;
            share = displaced;
        }
}

/* For waits of one thread with one delay. */
static void book(struct finder *finder, struct rank *rank, const struct wait *waits, size_t count)
{
    struct delay *delay = &finder->delays.at[waits->delay];
    struct witness witness = {.rank = rank, .first_wait = NO_WAIT};
    for (const struct wait *wait = waits; wait < waits + count; wait++) {
        witness.ns += wait->ns;
        witness.own_ns += wait->ns * (1 - chained_share(wait->event));
        wait->event->next_wait = witness.first_wait;
        witness.first_wait = (uint32_t)(wait->event - rank->events);
    }
    delay->ns += witness.ns;
    delay->chained_ns += witness.ns - witness.own_ns;
    offer_witness(delay, witness);
    charge_rank(finder->world, "mpi_wait", rank, waits->event->own.thread, delay->context,
                witness.ns);
    if (waits->event->flags & EVENT_IS_FINALIZE)
        return;
    rank->wait_ns += witness.ns;
    offer_main_delay(rank, (struct delay_share){waits->delay, witness.ns});
}

static int compare_delays(const void *left, const void *right)
{
    const struct wait *a = left, *b = right;
    return COMPARE(a->delay, b->delay) ?: compare_calls(a, b);
}

static void study_rank(struct finder *finder, struct rank *rank)
{
    wait_list *waits = &finder->waits;
    waits->count = 0;
    for (size_t i = 0; i < rank->event_count; i++)
        if (rank->events[i].flags & EVENT_WAITS)
            match(finder, rank, &rank->events[i]);
    keep_longest_of_each_call(waits);
    limit_to_sites(waits, rank, finder->world->outcome->merged);
    for (size_t i = 0; i < waits->count; i++)
        assign_delay(finder, &waits->at[i]);
    vec_sort(waits, compare_delays);
    for (size_t first = 0, end = 0; first < waits->count; first = end) {
        while (end < waits->count && waits->at[end].delay == waits->at[first].delay &&
               waits->at[end].event->own.thread == waits->at[first].event->own.thread)
            end++;
        book(finder, rank, waits->at + first, end - first);
    }
}

delay_list delays_find(const struct world *world, const struct meetings *meetings)
{
    struct finder finder = {.world = world, .meetings = meetings};
    for (size_t i = 0; i < world->ranks.count; i++) {
        study_rank(&finder, world->ranks.at[i]);
        ranks_release_pages(world->all);
    }
    vec_free(&finder.waits);
    intern_free(&finder.keys);
    return finder.delays;
}
