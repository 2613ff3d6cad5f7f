/* SPDX-License-Identifier: BSD-3-Clause */
/* events.h - records a thinned set of arrivals and waits, and the samples that led up to them.
 *
 * A wait is recorded if it outlasts the event's threshold, and an arrival if the time since the
 * channel's last one does. No wait is longer than that gap at the rank that caused it, so whenever
 * a wait passes the threshold, both sides have recorded it without having to agree on anything.
 * Threads: under mpi_lock. */
#pragma once

#include "hpcrun/mpi/groups.h"
#include "hpcrun/mpi/polls.h"
#include "lib/measurement/mpi_format.h"

/* One party's side of a message or a collective. */
struct leg {
    struct group *group;
    struct channel *channel;
    uint64_t sequence;
    unsigned flags; /* enum event_flag, without those that the functions below add */
};

void events_declare(void);
void events_begin_thread(struct mpi_thread *self);
void events_note_sample(struct sample *sample, uint32_t metric, uint64_t value);

void event_record(struct call *call, const struct leg *leg, unsigned flags, struct mark entry,
                  uint32_t node);

/* After a call that has read its clock. The grain changes only between calls. */
void events_end_call(const struct call *call);

static inline struct leg leg_next(struct group *group, struct channel *channel, unsigned flags)
{
    return (struct leg){group, channel, ++channel->sequence, flags};
}

static inline int64_t leg_threshold(const struct mpi_thread *self, const struct leg *leg)
{
    return (int64_t)event_threshold(leg->group->id, leg->sequence, (uint64_t)self->grain);
}

/* This party made itself available at `posted`, by the call at `node`, and did not wait there. */
static inline void leg_arrive(struct call *call, const struct leg *leg, struct mark posted,
                              uint32_t node)
{
    struct channel *channel = leg->channel;
    if (posted.ticks - channel->last_entry > leg_threshold(call->self, leg))
        event_record(call, leg, EVENT_ARRIVES, posted, node);
    channel->last_entry = posted.ticks;
    channel->last_arrival = posted;
}

/* The call could not return without the other party. */
static inline void leg_wait(struct call *call, const struct leg *leg)
{
    if (call->exit.ticks - call->wait_start.ticks > leg_threshold(call->self, leg))
        event_record(call, leg, EVENT_WAITS, call->wait_start, 0);
    leg->channel->last_completion = call->exit;
    polls_end(call->self);
}

/* Both at once, in a blocking call. */
static inline void leg_block(struct call *call, const struct leg *leg)
{
    struct channel *channel = leg->channel;
    int64_t threshold = leg_threshold(call->self, leg);
    if (call->exit.ticks - call->entry.ticks > threshold)
        event_record(call, leg, EVENT_ARRIVES | EVENT_WAITS, call->entry, 0);
    else if (call->entry.ticks - channel->last_entry > threshold)
        event_record(call, leg, EVENT_ARRIVES, call->entry, call->site->node);
    channel->last_entry = call->entry.ticks;
    channel->last_arrival = channel->last_completion = call->exit;
}
