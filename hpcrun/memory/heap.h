/* SPDX-License-Identifier: BSD-3-Clause */
/* heap.h - what the hooks do about a block or a mapping. Not for signal handlers. */
#pragma once

#include "hpcrun/memory/blocks.h"
#include "hpcrun/memory/origins.h"

/* Blocks of this size are always tracked, and are data objects. */
#define HEAP_LARGE 32768
/* What a call counts for besides its bytes, so that the number of tiny blocks is known too. */
#define HEAP_CALL_BYTES 16

struct heap_sampler {
    int64_t countdown; /* bytes that may pass before the next sample */
    uint64_t choices;  /* calls of heap_choose */
    int64_t interval, rest_of_interval;
    uint64_t samples, random;
};

extern __thread struct heap_sampler heap_sampler __attribute__((visibility("hidden")));

/* Every allocation asks this once. If it is false, go on with heap_choose. */
static inline bool heap_passes(size_t size)
{
    return __builtin_expect(size < HEAP_LARGE, 1) &&
           __builtin_expect((heap_sampler.countdown -= (int64_t)size + HEAP_CALL_BYTES) >= 0, 1);
}

/* How many such blocks this one stands for; 0 if it is not to be tracked. */
uint64_t heap_choose(size_t size);

/* Before the allocator is called: the caller's origin, or NULL if it is not being measured. */
struct origin *heap_begin(enum origin_kind kind, size_t size);

/* After it, with its result, which may be NULL. */
void heap_add(struct origin *origin, const void *addr, size_t size, uint64_t weight);
void heap_add_mapping(struct origin *origin, const void *addr, size_t size, bool is_fresh);

/* Before memory is given back. `out` has address 0 if the block was not tracked. */
void heap_remove(struct block *out, const void *addr);
/* Returns the origin of the mapping at `addr`, or NULL. */
struct origin *heap_remove_mappings(const void *addr, size_t size);

/* The memory was not given back after all. */
void heap_restore(const struct block *block);
void heap_restore_mapping(struct origin *origin, const void *addr, size_t size);

/* Until then, nothing is chosen. */
void heap_start(void);
