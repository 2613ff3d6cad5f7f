/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/align.h"

#include "hpcprof/mpi/clues.h"
#include "hpcprof/mpi/hosts.h"
#include "lib/base/progress.h"

/* A host's ranks are heard until they have given this many estimates of its clock. With few, each
 * host inherits the error of the one before. */
#define ENOUGH_ESTIMATES 128

struct aligner {
    struct ranks *ranks;
    struct hosts hosts;
    clock_list *clocks;
    uint32_t *clock_of_input;

    /* On the leader. */
    struct meetings meetings; /* of the ranks that were heard */
    clock_clues clues;
    uint32_t *clock_of_host; /* the first that was fitted there, plus 1 */
    VEC(struct rank *) queue;
    bool *is_queued; /* by input */
};

static void enqueue(struct aligner *aligner, struct rank *rank)
{
    if (!aligner->is_queued[rank->input])
        vec_push(&aligner->queue, rank); /* NOLINT(bugprone-sizeof-expression) */
    aligner->is_queued[rank->input] = true;
}

/* Partners come next, so that every rank has some that are aligned already. Returns how many of the
 * new clues are estimates. */
static size_t gather_clues(struct aligner *aligner, const struct rank *rank)
{
    size_t first = aligner->clues.count, estimates = 0;
    for (size_t i = 0; i < rank->event_count; i++) {
        const struct event *event = &rank->events[i];
        struct rank *partner = event->peer < 0 ? NULL : world_rank(rank->world, event->peer);
        if (event->peer < 0)
            clues_from_collective(&aligner->clues, &aligner->meetings, rank, event);
        else if (partner && partner->clock)
            clues_from_message(&aligner->clues, rank, event, partner, partner->clock);
        else if (partner)
            enqueue(aligner, partner);
    }
    ranks_count_reading(aligner->ranks, rank);
    for (size_t i = first; i < aligner->clues.count; i++)
        estimates += aligner->clues.at[i].kind == CLUE_ABOUT;
    return estimates;
}

static struct process_clock *timeline_clock(const struct aligner *aligner, const struct rank *rank)
{
    return &aligner->ranks->outcome->clocks[rank->input];
}

/* From the first rank's monotonic clock to this one's wall clock, as it would be if they agreed. */
static int64_t wall_clock_offset(const struct aligner *aligner, const struct rank *rank)
{
    const struct process_clock *own = timeline_clock(aligner, rank);
    const struct process_clock *first = timeline_clock(aligner, rank->world->ranks.at[0]);
    return (int64_t)(own->start_ns - own->start_monotonic_ns -
                     (first->start_ns - first->start_monotonic_ns)) %
           (1LL << 60);
}

static void give_clock(struct aligner *aligner, struct rank *rank, uint32_t clock)
{
    aligner->clock_of_input[rank->input] = clock;
    rank->clock = aligner->clocks->at[clock];
}

static uint32_t fit_clock(struct aligner *aligner, const struct rank *rank)
{
    struct clock_map *map = clock_map_fit(&aligner->clues, wall_clock_offset(aligner, rank));
    vec_push(aligner->clocks, map); /* NOLINT(bugprone-sizeof-expression) */
    return (uint32_t)aligner->clocks->count - 1;
}

/* Some of these ranks may still share a clock, which no fit could match. */
static void align_alone(struct aligner *aligner, struct rank *rank)
{
    uint32_t *hosts = &aligner->clock_of_host[aligner->hosts.of_input[rank->input]];
    gather_clues(aligner, rank);
    bool agrees = *hosts && clock_map_agrees(aligner->clocks->at[*hosts - 1], &aligner->clues);
    give_clock(aligner, rank, agrees ? *hosts - 1 : fit_clock(aligner, rank));
    *hosts = *hosts ?: aligner->clock_of_input[rank->input] + 1;
    meetings_add_rank(&aligner->meetings, rank, rank->clock);
}

static void align_with_host(struct aligner *aligner, const struct rank *rank)
{
    const struct host *host = &aligner->hosts.list.at[aligner->hosts.of_input[rank->input]];
    size_t estimates = gather_clues(aligner, rank), heard = 0;
    for (; heard < host->ranks.count && estimates < ENOUGH_ESTIMATES; heard++)
        if (host->ranks.at[heard] != rank)
            estimates += gather_clues(aligner, host->ranks.at[heard]);
    uint32_t clock = fit_clock(aligner, rank);
    for (size_t i = 0; i < host->ranks.count; i++) {
        struct rank *other = host->ranks.at[i];
        give_clock(aligner, other, clock);
        if (i < heard || other == rank)
            meetings_add_rank(&aligner->meetings, other, other->clock);
    }
}

static void fit_clocks(struct aligner *aligner)
{
    struct ranks *ranks = aligner->ranks;
    aligner->clock_of_host = alloc_zeroed(aligner->hosts.list.count, sizeof(uint32_t));
    aligner->is_queued = alloc_zeroed(ranks->count, sizeof(bool));
    progress_step("aligning clocks", ranks->count);
    for (size_t i = 0, done = 0; i < ranks->count; i++) {
        if (ranks->at[i].world)
            enqueue(aligner, &ranks->at[i]);
        for (; done < aligner->queue.count; done++, progress_advance(1)) {
            struct rank *rank = aligner->queue.at[done];
            aligner->clues.count = 0;
            if (!aligner->hosts.has_one_clock[aligner->hosts.of_input[rank->input]])
                align_alone(aligner, rank);
            else if (!rank->clock)
                align_with_host(aligner, rank);
        }
    }
    meetings_free(&aligner->meetings);
    vec_free(&aligner->clues);
    free(aligner->clock_of_host);
    vec_free(&aligner->queue);
    free(aligner->is_queued);
}

static void share_clocks(struct aligner *aligner)
{
    const struct team *team = aligner->ranks->team;
    parcel message = {0};
    for (size_t i = 0; i < aligner->clocks->count; i++) {
        const struct clock_map *map = aligner->clocks->at[i];
        parcel_put_items(&message, map, sizeof *map + map->count * sizeof *map->knots, 1);
    }
    team_broadcast(team, &message);
    for (struct cursor in = parcel_open(&message); !team_leads(team) && in.left;) {
        size_t size;
        const void *bytes = parcel_take_items(&in, &size, 1);
        struct clock_map *map = memcpy(alloc_resize(NULL, size, 1), bytes, size);
        vec_push(aligner->clocks, map); /* NOLINT(bugprone-sizeof-expression) */
    }
    vec_free(&message);
    team_share_leaders(team, aligner->clock_of_input,
                       aligner->ranks->count * sizeof *aligner->clock_of_input);
}

static void correct_timeline(const struct aligner *aligner, const struct rank *rank)
{
    struct process_clock *clock = timeline_clock(aligner, rank);
    int64_t start = (int64_t)(clock->start_monotonic_ns % (1ull << 59));
    clock->offset_ns =
        clock_map_apply(rank->clock, start) - start - wall_clock_offset(aligner, rank);
    clock->drift = rank->clock->drift;
}

int align_ranks(clock_list *out, struct ranks *ranks, struct error *err)
{
    *out = (clock_list){0};
    struct aligner aligner = {ranks, .clocks = out,
                              .clock_of_input = alloc_zeroed(ranks->count, sizeof(uint32_t))};
    int rc = hosts_find(&aligner.hosts, ranks, err);
    if (rc == 0 && team_leads(ranks->team))
        fit_clocks(&aligner);
    if (rc == 0)
        share_clocks(&aligner);
    for (size_t i = 0; rc == 0 && i < ranks->count; i++)
        if (ranks->at[i].world) {
            give_clock(&aligner, &ranks->at[i], aligner.clock_of_input[i]);
            correct_timeline(&aligner, &ranks->at[i]);
        }
    hosts_free(&aligner.hosts);
    free(aligner.clock_of_input);
    return rc;
}

void clock_list_free(clock_list *clocks)
{
    for (size_t i = 0; i < clocks->count; i++)
        free(clocks->at[i]);
    vec_free(clocks);
}
