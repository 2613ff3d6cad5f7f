/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/align.h"

#include "hpcprof/mpi/clock_map.h"

/* A receive that took longer than this was there before its message. */
#define BLOCKED_NS 3000

struct aligner {
    const struct world *world;
    struct alignment *out;
    clock_clues clues;
    INTERNED(uint32_t) hosts;
    VEC(const struct clock_map *) clock_of_host;
    VEC(struct rank *) queue;
    bool *is_queued; /* by input */
};

static void add_clue(struct aligner *aligner, int kind, int64_t own_time, int64_t common_time)
{
    vec_push(&aligner->clues, (struct clock_clue){own_time, common_time - own_time, kind});
}

static void study_collective(struct aligner *aligner, const struct event *event)
{
    const struct meeting *meeting = meetings_find(&aligner->out->meetings, event);
    if (!meeting || !(event->flags & (EVENT_IN_STEP | EVENT_IS_FINALIZE)))
        return;
    add_clue(aligner, CLUE_AT_LEAST, event_exit(event), meeting->last.time);
    add_clue(aligner, CLUE_AT_MOST, event->own.entry, meeting->first_exit);
    if (event->flags & EVENT_IN_STEP)
        add_clue(aligner, CLUE_ABOUT, event_exit(event), meeting->first_exit);
}

static bool was_blocked(const struct event *event)
{
    return event->flags & EVENT_WAITS && event->duration > BLOCKED_NS;
}

/* A message is sent before its receive ends. If the receiver was blocked, a small one arrives about
 * as it is sent, and both sides of a large one end together. */
static void study_message(struct aligner *aligner, const struct event *event,
                          const struct rank *rank, const struct rank *partner)
{
    bool receives = event->flags & EVENT_RECEIVES;
    const struct event *other =
        event_partner(event, rank, partner, receives ? EVENT_ARRIVES : EVENT_WAITS);
    const struct event *send = receives ? other : event, *receive = receives ? event : other;
    if (!other || !(send->flags & EVENT_ARRIVES) || !(receive->flags & EVENT_WAITS))
        return;
    int64_t own = receives ? event_exit(event) : event->own.entry;
    int64_t theirs =
        clock_map_apply(partner->clock, receives ? other->own.entry : event_exit(other));
    add_clue(aligner, receives ? CLUE_AT_LEAST : CLUE_AT_MOST, own, theirs);
    if (was_blocked(receive) && receive->flags & EVENT_IN_STEP)
        add_clue(aligner, CLUE_ABOUT, own, theirs);
    else if (was_blocked(receive) && was_blocked(send))
        add_clue(aligner, CLUE_ABOUT, event_exit(event),
                 clock_map_apply(partner->clock, event_exit(other)));
}

static void enqueue(struct aligner *aligner, struct rank *rank)
{
    if (!aligner->is_queued[rank->input])
        vec_push(&aligner->queue, rank); /* NOLINT(bugprone-sizeof-expression) */
    aligner->is_queued[rank->input] = true;
}

/* Partners come next, so that every rank has some that are aligned already. */
static void gather_clues(struct aligner *aligner, const struct rank *rank)
{
    aligner->clues.count = 0;
    for (size_t i = 0; i < rank->event_count; i++) {
        const struct event *event = &rank->events[i];
        struct rank *partner = event->peer < 0 ? NULL : world_rank(aligner->world, event->peer);
        if (event->peer < 0)
            study_collective(aligner, event);
        else if (partner && partner->clock)
            study_message(aligner, event, rank, partner);
        else if (partner)
            enqueue(aligner, partner);
    }
}

static struct process_clock *timeline_clock(const struct aligner *aligner, const struct rank *rank)
{
    return &aligner->world->outcome->clocks[rank->input];
}

/* From the first rank's monotonic clock to this one's wall clock, as it would be if they agreed. */
static int64_t wall_clock_offset(const struct aligner *aligner, const struct rank *rank)
{
    const struct process_clock *own = timeline_clock(aligner, rank);
    const struct process_clock *first = timeline_clock(aligner, aligner->world->ranks.at[0]);
    return (int64_t)(own->start_ns - own->start_monotonic_ns -
                     (first->start_ns - first->start_monotonic_ns)) %
           (1LL << 60);
}

/* Ranks on one host nearly always share a clock, which no fit could match. */
static void choose_clock(struct aligner *aligner, struct rank *rank)
{
    const struct outcome *outcome = aligner->world->outcome;
    uint32_t process = outcome->process_of_input[rank->input];
    uint32_t host = intern(&aligner->hosts, outcome->profile->processes.at[process].host);
    if (host < aligner->clock_of_host.count &&
        clock_map_agrees(aligner->clock_of_host.at[host], &aligner->clues)) {
        rank->clock = aligner->clock_of_host.at[host];
        return;
    }
    struct clock_map *map = clock_map_fit(&aligner->clues, wall_clock_offset(aligner, rank));
    vec_push(&aligner->out->clocks, map); /* NOLINT(bugprone-sizeof-expression) */
    rank->clock = map;
    if (host == aligner->clock_of_host.count)
        vec_push(&aligner->clock_of_host, rank->clock); /* NOLINT(bugprone-sizeof-expression) */
}

static void correct_timeline(const struct aligner *aligner, const struct rank *rank)
{
    struct process_clock *clock = timeline_clock(aligner, rank);
    int64_t start = (int64_t)(clock->start_monotonic_ns % (1ull << 59));
    clock->offset_ns =
        clock_map_apply(rank->clock, start) - start - wall_clock_offset(aligner, rank);
    clock->drift = rank->clock->drift;
}

void align_ranks(struct alignment *out, const struct world *world)
{
    *out = (struct alignment){0};
    struct aligner aligner = {world, out,
                              .is_queued = alloc_zeroed(world->all->count, sizeof(bool))};
    for (size_t i = 0, done = 0; i < world->ranks.count; i++)
        for (enqueue(&aligner, world->ranks.at[i]); done < aligner.queue.count; done++) {
            struct rank *rank = aligner.queue.at[done];
            gather_clues(&aligner, rank);
            choose_clock(&aligner, rank);
            correct_timeline(&aligner, rank);
            meetings_add_rank(&out->meetings, rank);
            ranks_release_pages(world->all);
        }
    vec_free(&aligner.clues);
    intern_free(&aligner.hosts);
    vec_free(&aligner.clock_of_host);
    vec_free(&aligner.queue);
    free(aligner.is_queued);
}

void alignment_free(struct alignment *alignment)
{
    meetings_free(&alignment->meetings);
    for (size_t i = 0; i < alignment->clocks.count; i++)
        free(alignment->clocks.at[i]);
    vec_free(&alignment->clocks);
}
