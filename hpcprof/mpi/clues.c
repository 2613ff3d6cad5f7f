/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/clues.h"

/* A receive that took longer than this was there before its message. */
#define BLOCKED_NS 3000

static void add_clue(clock_clues *clues, int kind, int64_t own_time, int64_t common_time)
{
    vec_push(clues, (struct clock_clue){own_time, common_time - own_time, kind});
}

void clues_from_collective(clock_clues *clues, const struct meetings *meetings,
                           const struct rank *rank, const struct event *event)
{
    const struct meeting *meeting = meetings_find(meetings, rank, event);
    if (!meeting || !(event->flags & (EVENT_IN_STEP | EVENT_IS_FINALIZE)))
        return;
    add_clue(clues, CLUE_AT_LEAST, event_exit(event), meeting->last.time);
    add_clue(clues, CLUE_AT_MOST, event->own.entry, meeting->first_exit);
    if (event->flags & EVENT_IN_STEP)
        add_clue(clues, CLUE_ABOUT, event_exit(event), meeting->first_exit);
}

static bool was_blocked(const struct event *event)
{
    return event->flags & EVENT_WAITS && event->duration > BLOCKED_NS;
}

/* A message is sent before its receive ends. If the receiver was blocked, a small one arrives about
 * as it is sent, and both sides of a large one end together. */
void clues_from_message(clock_clues *clues, const struct rank *rank, const struct event *event,
                        const struct rank *partner, const struct clock_map *partners_clock)
{
    bool receives = event->flags & EVENT_RECEIVES;
    const struct event *other =
        event_partner(event, rank, partner, receives ? EVENT_ARRIVES : EVENT_WAITS);
    const struct event *send = receives ? other : event, *receive = receives ? event : other;
    if (!other || !(send->flags & EVENT_ARRIVES) || !(receive->flags & EVENT_WAITS))
        return;
    int64_t own = receives ? event_exit(event) : event->own.entry;
    int64_t theirs =
        clock_map_apply(partners_clock, receives ? other->own.entry : event_exit(other));
    add_clue(clues, receives ? CLUE_AT_LEAST : CLUE_AT_MOST, own, theirs);
    if (was_blocked(receive) && receive->flags & EVENT_IN_STEP)
        add_clue(clues, CLUE_ABOUT, own, theirs);
    else if (was_blocked(receive) && was_blocked(send))
        add_clue(clues, CLUE_ABOUT, event_exit(event),
                 clock_map_apply(partners_clock, event_exit(other)));
}
