/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/meetings.h"

#include "hpcprof/mpi/clock_map.h"

struct arrival arrival_of(struct rank *rank, const struct event *event)
{
    return (struct arrival){rank, clock_map_apply(rank->clock, event->own.entry), event->own,
                            event->grain_log};
}

void meetings_add_rank(struct meetings *meetings, struct rank *rank)
{
    for (size_t i = 0; i < rank->event_count && rank->events[i].peer < 0; i++) {
        const struct event *event = &rank->events[i];
        if (!(event->flags & EVENT_ARRIVES))
            continue;
        uint32_t id = intern(&meetings->keys, (struct meeting_key){event->group, event->sequence});
        if (id == meetings->list.count)
            vec_push(&meetings->list, (struct meeting){.first_exit = INT64_MAX});
        struct meeting *meeting = &meetings->list.at[id];
        struct arrival arrival = arrival_of(rank, event);
        if (!meeting->last.rank || arrival.time > meeting->last.time)
            meeting->last = arrival;
        if (event->flags & EVENT_IS_ROOT)
            meeting->root = arrival;
        if (arrival.time + event->duration < meeting->first_exit)
            meeting->first_exit = arrival.time + event->duration;
    }
}

const struct meeting *meetings_find(const struct meetings *meetings, const struct event *event)
{
    struct meeting_key key = {event->group, event->sequence};
    struct index_probe probe = index_probe(&meetings->keys.index, hash_bytes(0, &key, sizeof key));
    for (uint32_t id; index_next(&meetings->keys.index, &probe, &id);)
        if (memcmp(&meetings->keys.at[id], &key, sizeof key) == 0)
            return &meetings->list.at[id];
    return NULL;
}

void meetings_free(struct meetings *meetings)
{
    intern_free(&meetings->keys);
    vec_free(&meetings->list);
}
