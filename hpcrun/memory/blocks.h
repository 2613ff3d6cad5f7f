/* SPDX-License-Identifier: BSD-3-Clause */
/* blocks.h - the heap blocks that are tracked, by address. Nothing is stored in or beside a block.
 * Threads: any. Each of many shards has a lock, which only hooks take: it is held with signals
 *          open, so a shard whose holder never comes back is given up after one wait.
 * Cost:    one load to learn that a block is not tracked. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct block {
    uint64_t addr;
    uint64_t bytes; /* that it stands for, which for a sample is more than its size */
    uint32_t origin;
    bool has_range;
};

/* Counts the blocks whose addresses share some bits. A counter that fills up stays full. */
#define BLOCK_FILTER_SIZE (1 << 18)
extern _Atomic uint8_t block_filter[BLOCK_FILTER_SIZE] __attribute__((visibility("hidden")));

static inline _Atomic uint8_t *block_counter(uint64_t addr)
{
    return &block_filter[(addr >> 4) % BLOCK_FILTER_SIZE];
}

static inline bool block_may_be_tracked(const void *addr)
{
    return atomic_load_explicit(block_counter((uint64_t)addr), memory_order_relaxed);
}

/* Forgets all. If every block will be tracked, the filter is not worth keeping up. */
void blocks_reset(bool tracks_all);

/* False if it could not be kept. If a block was there already, because it was freed in a way that
 * no hook saw, that one is left in `stale`; else its address is 0. */
bool blocks_put(const struct block *block, struct block *stale);

/* Removes a block. False if there is none. */
bool blocks_take(struct block *out, uint64_t addr);
