/* SPDX-License-Identifier: BSD-3-Clause */
/* sparse.h - an array of 2^39 items, which exist once they are reached. All zeros is empty.
 * Threads: any, without a lock. Items start as zeros, and never move or go away.
 * Signals: safe. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SPARSE_LEVEL_BITS = 13,
    SPARSE_WIDTH = 1 << SPARSE_LEVEL_BITS,
};

struct sparse {
    void *_Atomic top;
};

/* NULL if no item near it has been reached. */
static inline void *sparse_at(struct sparse *array, uint64_t index, size_t item_size)
{
    void *level = array->top;
    for (int shift = 2 * SPARSE_LEVEL_BITS; level && shift; shift -= SPARSE_LEVEL_BITS)
        level = ((void *_Atomic *)level)[(index >> shift) % SPARSE_WIDTH];
    return level ? (char *)level + index % SPARSE_WIDTH * item_size : NULL;
}

/* Past the items that came to exist with `index`, or would: the first place that may have more. */
static inline uint64_t sparse_skip(struct sparse *array, uint64_t index)
{
    void *_Atomic *top = array->top;
    bool has_middle = top && top[(index >> 2 * SPARSE_LEVEL_BITS) % SPARSE_WIDTH];
    return (index | ((1ull << (has_middle ? 1 : 2) * SPARSE_LEVEL_BITS) - 1)) + 1;
}

/* NULL if memory is spent. */
void *sparse_reach(struct sparse *array, uint64_t index, size_t item_size);
