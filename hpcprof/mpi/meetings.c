/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/meetings.h"

#include "hpcprof/mpi/clock_map.h"

struct arrival arrival_of(const struct rank *rank, const struct clock_map *clock,
                          const struct event *event)
{
    return (struct arrival){true, event->grain_log, rank->input,
                            clock_map_apply(clock, event->own.entry), event->own};
}

static void keep_later(struct arrival *kept, const struct arrival *other)
{
    if (other->is_known && (!kept->is_known || other->time > kept->time ||
                            (other->time == kept->time && other->input < kept->input)))
        *kept = *other;
}

static void add_meeting(struct meetings *meetings, struct meeting_key key,
                        const struct meeting *part)
{
    uint32_t id = intern(&meetings->keys, key);
    if (id >= meetings->list.count)
        vec_push(&meetings->list, *part);
    struct meeting *meeting = &meetings->list.at[id];
    keep_later(&meeting->last, &part->last);
    keep_later(&meeting->root, &part->root);
    if (part->first_exit < meeting->first_exit)
        meeting->first_exit = part->first_exit;
}

static struct meeting_key key_of(const struct rank *rank, const struct event *event)
{
    return (struct meeting_key){rank->world->run, event->group, event->sequence};
}

void meetings_add_rank(struct meetings *meetings, const struct rank *rank,
                       const struct clock_map *clock)
{
    for (size_t i = 0; i < rank->event_count && rank->events[i].peer < 0; i++) {
        const struct event *event = &rank->events[i];
        if (!(event->flags & EVENT_ARRIVES))
            continue;
        struct meeting part = {.last = arrival_of(rank, clock, event)};
        part.first_exit = part.last.time + event->duration;
        if (event->flags & EVENT_IS_ROOT)
            part.root = part.last;
        add_meeting(meetings, key_of(rank, event), &part);
    }
}

static void pack(void *state, parcel *out)
{
    const struct meetings *meetings = state;
    parcel_put_array(out, &meetings->keys);
    parcel_put_array(out, &meetings->list);
}

static void absorb(void *meetings, struct cursor in)
{
    VIEW(struct meeting_key) keys;
    VIEW(struct meeting) list;
    parcel_take_view(&in, &keys);
    parcel_take_view(&in, &list);
    for (size_t i = 0; i < keys.count; i++)
        add_meeting(meetings, keys.at[i], &list.at[i]);
}

struct gathering {
    struct meetings *all;
    struct ranks *ranks;
};

static int add_block(void *state, size_t block, struct error *err)
{
    (void)err;
    const struct gathering *gathering = state;
    struct meetings own = {0};
    struct range inputs = ranks_of_block(gathering->ranks, block);
    for (size_t i = inputs.first; i < inputs.end; i++) {
        const struct rank *rank = &gathering->ranks->at[i];
        if (rank->world)
            meetings_add_rank(&own, rank, rank->clock);
        ranks_count_reading(gathering->ranks, rank);
    }
#pragma omp critical(meetings)
    for (size_t i = 0; i < own.list.count; i++)
        add_meeting(gathering->all, own.keys.at[i], &own.list.at[i]);
    meetings_free(&own);
    return 0;
}

int meetings_add_all(struct meetings *meetings, struct ranks *ranks, struct error *err)
{
    struct gathering gathering = {meetings, ranks};
    if (ranks_work(ranks, "matching collectives", add_block, &gathering, err) < 0)
        return -1;
    team_reduce(ranks->team, &(struct reduction){pack, absorb, .to_all = true}, meetings);
    return 0;
}

const struct meeting *meetings_find(const struct meetings *meetings, const struct rank *rank,
                                    const struct event *event)
{
    struct meeting_key key = key_of(rank, event);
    uint32_t id = intern_find(&meetings->keys, &key);
    return id == INTERN_ABSENT ? NULL : &meetings->list.at[id];
}

void meetings_free(struct meetings *meetings)
{
    intern_free(&meetings->keys);
    vec_free(&meetings->list);
}
