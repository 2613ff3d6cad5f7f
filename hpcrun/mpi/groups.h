/* SPDX-License-Identifier: BSD-3-Clause */
/* groups.h - communicators, windows and files, under names that all their members arrive at without
 * a message; and their channels, on which the parties count the same events in the same order.
 * Threads: under mpi_lock. Any function gives NULL when memory is spent. */
#pragma once

#include "hpcrun/mpi/state.h"

/* Only messages with the same tag keep their order, but a program may use a new tag in each step.
 * So tags share this many lanes. */
#define LANES 13

struct channel {
    uint64_t sequence; /* of its last event, from 1 */
    int64_t last_entry;
    struct mark last_arrival, last_completion;
    int peer; /* a world rank; negative for collectives, and for a rank of another job */
    uint8_t lane;
    bool receives;
};

struct group {
    uint64_t id;
    int rank, size;
    bool is_inter;
    unsigned holders; /* the program's handle, and requests */
    mpi_word peers;   /* an MPI group, or 0 */
    int64_t created;
    struct channel collectives;
    struct map channel_map;
    struct chunks channels;
    struct group *next_free;
};

extern struct map group_map;

bool groups_start(void);

static inline uint64_t group_key(enum handle_kind kind, mpi_word handle)
{
    return handle << 2 | kind;
}

/* For a communicator whose making was no collective that we saw. */
struct group *group_discover(mpi_word comm);

static inline struct group *group_find(enum handle_kind kind, mpi_word handle)
{
    struct group *group = map_find(&group_map, group_key(kind, handle));
    return group || kind != HANDLE_COMM ? group : group_discover(handle);
}

/* For what the last collective on `parent` made. `members` is a communicator with its members. */
void group_derive(const struct group *parent, enum handle_kind kind, mpi_word handle,
                  mpi_word members);

/* The caller takes over the handle's hold on the group. */
static inline struct group *group_detach(enum handle_kind kind, mpi_word handle)
{
    return map_remove(&group_map, group_key(kind, handle));
}

void group_release(struct group *group);

struct channel *channel_create(struct group *group, uint64_t key);

static inline uint64_t channel_key(int rank, int tag, bool receives)
{
    return (uint64_t)rank << 16 | (unsigned)tag % LANES << 1 | receives;
}

/* `rank` is within the group, and neither it nor the tag is a wildcard. */
static inline struct channel *channel_find(struct group *group, int rank, int tag, bool receives)
{
    uint64_t key = channel_key(rank, tag, receives);
    return map_find(&group->channel_map, key) ?: channel_create(group, key);
}
