/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/memory/blocks.h"

#include "hpcrun/runtime/lock.h"
#include "hpcrun/runtime/memory.h"
#include "lib/base/hash.h"

#define SHARD_COUNT 256
#define FIRST_CAPACITY 128
/* Each thread's allocator works in its own stretch of addresses, and so in its own shard. */
#define STRETCH_BITS 18
#define PATIENCE_NS (2 * NS_PER_S)

/* Open addressing, at most three quarters full. */
static struct shard {
    struct lock lock;
    bool is_stuck;
    uint64_t count, capacity;
    struct block *slots;
} __attribute__((aligned(128))) shards[SHARD_COUNT];

_Atomic uint8_t block_filter[BLOCK_FILTER_SIZE];

void blocks_reset(bool tracks_all)
{
    static bool was_used;
    if (was_used)
        memset(shards, 0, sizeof shards);
    if (was_used != tracks_all)
        memset(block_filter, tracks_all ? UINT8_MAX : 0, sizeof block_filter);
    was_used = true;
}

static void count_in_filter(uint64_t addr, int change)
{
    _Atomic uint8_t *counter = block_counter(addr);
    uint8_t count = *counter;
    while (count != UINT8_MAX &&
           !atomic_compare_exchange_weak(counter, &count, (uint8_t)(count + change)))
        continue;
}

static struct shard *lock_shard(uint64_t addr)
{
    struct shard *shard = &shards[hash_mix(0, addr >> STRETCH_BITS) % SHARD_COUNT];
    if (lock_try(&shard->lock))
        return shard;
    shard->is_stuck = !lock_wait(&shard->lock, shard->is_stuck ? 0 : PATIENCE_NS);
    return shard->is_stuck ? NULL : shard;
}

/* Blocks in one 256 bytes start from neighbouring slots, which saves cache misses. */
static uint64_t home_of(const struct shard *shard, uint64_t addr)
{
    return (hash_mix(0, addr >> 8) + (addr >> 5) % 8) & (shard->capacity - 1);
}

/* The slot that holds the address, or the empty one where it belongs. */
static struct block *find_slot(const struct shard *shard, uint64_t addr)
{
    uint64_t at = home_of(shard, addr);
    while (shard->slots[at].addr && shard->slots[at].addr != addr)
        at = (at + 1) & (shard->capacity - 1);
    return &shard->slots[at];
}

static bool grow(struct shard *shard)
{
    struct block *old = shard->slots;
    uint64_t old_capacity = shard->capacity, capacity = old ? 2 * old_capacity : FIRST_CAPACITY;
    struct block *slots = memory_map(capacity * sizeof *slots);
    if (!slots)
        return false;
    shard->slots = slots;
    shard->capacity = capacity;
    for (uint64_t i = 0; old && i < old_capacity; i++)
        if (old[i].addr)
            *find_slot(shard, old[i].addr) = old[i];
    if (old)
        memory_unmap(old, old_capacity * sizeof *old);
    return true;
}

bool blocks_put(const struct block *block, struct block *stale)
{
    stale->addr = 0;
    struct shard *shard = lock_shard(block->addr);
    if (!shard)
        return false;
    bool has_room = 4 * shard->count < 3 * shard->capacity || grow(shard);
    if (has_room) {
        struct block *slot = find_slot(shard, block->addr);
        if (slot->addr) {
            *stale = *slot;
        } else {
            shard->count++;
            count_in_filter(block->addr, 1);
        }
        *slot = *block;
    }
    lock_release(&shard->lock);
    return has_room;
}

/* Moves later blocks back, so that no search ends early at the hole. */
static void close_hole(struct shard *shard, uint64_t hole)
{
    uint64_t mask = shard->capacity - 1;
    for (uint64_t at = (hole + 1) & mask; shard->slots[at].addr; at = (at + 1) & mask)
        if (((at - home_of(shard, shard->slots[at].addr)) & mask) >= ((at - hole) & mask)) {
            shard->slots[hole] = shard->slots[at];
            hole = at;
        }
    shard->slots[hole].addr = 0;
}

bool blocks_take(struct block *out, uint64_t addr)
{
    struct shard *shard = lock_shard(addr);
    if (!shard)
        return false;
    struct block *slot = shard->count ? find_slot(shard, addr) : NULL;
    bool found = slot && slot->addr;
    if (found) {
        *out = *slot;
        close_hole(shard, (uint64_t)(slot - shard->slots));
        shard->count--;
        count_in_filter(addr, -1);
    }
    lock_release(&shard->lock);
    return found;
}
