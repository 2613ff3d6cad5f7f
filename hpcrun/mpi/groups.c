/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/mpi/groups.h"

#include "lib/base/hash.h"

#define ID_MASK ((1ull << 48) - 1)

struct map group_map;

static mpi_word world_members;
static struct chunks pool;
static uint32_t pool_count;
static struct group *free_groups;
static struct map times_discovered; /* by a hash of the members; the values are counts */

static int world_rank_of(mpi_word members, int rank)
{
    int world_rank = -1;
    library.Group_translate_ranks(members, 1, &rank, world_members, &world_rank);
    return world_rank;
}

/* From the size and the two ends only: translating every rank takes quadratic time. */
static uint64_t hash_members(mpi_word members)
{
    int size = 0;
    library.Group_size(members, &size);
    uint64_t hash = hash_mix((uint64_t)size, (uint64_t)world_rank_of(members, 0) << 32);
    return hash_mix(hash, (uint64_t)world_rank_of(members, size - 1));
}

/* The same on both sides of an intercommunicator. */
static uint64_t hash_group(const struct group *group, mpi_word comm)
{
    uint64_t hash = hash_members(group->peers);
    mpi_word own = 0;
    if (group->is_inter && library.Comm_group(comm, &own) == 0) {
        hash += hash_members(own);
        library.Group_free(&own);
    }
    return hash;
}

static struct group *create(enum handle_kind kind, mpi_word handle, mpi_word comm)
{
    struct group *stale = group_detach(kind, handle); /* freed inside another MPI call */
    if (stale)
        group_release(stale);
    struct group *group = free_groups ?: chunks_reach(&pool, pool_count, sizeof *group);
    if (!group || !map_add(&group_map, group_key(kind, handle), group))
        return NULL;
    pool_count += !free_groups;
    free_groups = group->next_free;
    map_clear(&group->channel_map);
    int is_inter = 0;
    library.Comm_test_inter(comm, &is_inter);
    int64_t now = arch_ticks();
    *group = (struct group){.is_inter = is_inter,
                            .holders = 1,
                            .created = now,
                            .collectives = {.last_entry = now, .peer = -1},
                            .channel_map = group->channel_map,
                            .channels = group->channels};
    library.Comm_rank(comm, &group->rank);
    library.Comm_size(comm, &group->size);
    (is_inter ? library.Comm_remote_group : library.Comm_group)(comm, &group->peers);
    return group;
}

bool groups_start(void)
{
    struct group *world = create(HANDLE_COMM, library.comm_world, library.comm_world);
    if (world)
        world_members = world->peers;
    return world;
}

struct group *group_discover(mpi_word comm)
{
    struct group *group = create(HANDLE_COMM, comm, comm);
    if (!group)
        return NULL;
    uint64_t hash = hash_group(group, comm);
    uintptr_t times = (uintptr_t)map_remove(&times_discovered, hash) + 1;
    map_add(&times_discovered, hash, (void *)times);
    group->id = hash_mix(hash, times) & ID_MASK;
    return group;
}

void group_derive(const struct group *parent, enum handle_kind kind, mpi_word handle,
                  mpi_word members)
{
    uint64_t origin = hash_mix(hash_mix(1, parent->id), parent->collectives.sequence);
    struct group *group = create(kind, handle, members);
    if (group)
        group->id = hash_mix(origin, hash_group(group, members)) & ID_MASK;
}

void group_release(struct group *group)
{
    if (--group->holders)
        return;
    library.Group_free(&group->peers);
    group->next_free = free_groups;
    free_groups = group;
}

struct channel *channel_create(struct group *group, uint64_t key)
{
    int rank = (int)(key >> 16), size = 0;
    library.Group_size(group->peers, &size);
    if (rank < 0 || rank >= size) /* translating it would be a fatal error */
        return NULL;
    struct channel *channel =
        chunks_reach(&group->channels, group->channel_map.count, sizeof *channel);
    if (!channel || !map_add(&group->channel_map, key, channel))
        return NULL;
    *channel = (struct channel){
        .last_entry = group->created,
        .peer = group->peers == world_members ? rank : world_rank_of(group->peers, rank),
        .lane = (uint8_t)(key >> 1),
        .receives = key & 1,
    };
    return channel;
}
