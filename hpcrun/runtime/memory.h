/* SPDX-License-Identifier: BSD-3-Clause */
/* memory.h - the runtime's memory, which comes from the kernel and never from malloc.
 * Signals: safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed pages, or NULL after saying once that memory is spent. */
void *memory_map(size_t size);
void memory_unmap(void *block, size_t size);

/* The same, for what grows with the run. All such memory shares one budget. */
void *memory_map_growth(size_t size);
void memory_unmap_growth(void *block, size_t size);

/* An array that grows without moving, so that one thread can append while others read. Each chunk
 * is twice the size of the one before. All zeros is empty. */
struct chunks {
    unsigned char *chunk[24];
};

enum {
    FIRST_CHUNK_LOG = 8
};

static inline unsigned chunk_of(uint32_t index)
{
    return 31 - (unsigned)__builtin_clz((index >> FIRST_CHUNK_LOG) + 1);
}

static inline void *chunks_at(const struct chunks *chunks, uint32_t index, size_t item_size)
{
    unsigned chunk = chunk_of(index);
    return chunks->chunk[chunk] + (index - (((1u << chunk) - 1) << FIRST_CHUNK_LOG)) * item_size;
}

/* Like chunks_at, but makes room for the item first. NULL if there is none. */
void *chunks_reach(struct chunks *chunks, uint32_t index, size_t item_size);
