/* SPDX-License-Identifier: BSD-3-Clause */
/* ranges.h - finds the large block, mapping, static variable or stack that holds an address.
 * Threads: any, without a lock, as ranges do not overlap and each has one owner at a time. A range
 *          that was found can always be read, though it may have ended since.
 * Signals: safe.
 * Cost:    at most 17 stores to add a range of up to 16 TB. */
#pragma once

#include <stdbool.h>

#include "hpcrun/memory/sparse.h"

#define RANGE_MIN_SIZE 4096

struct range {
    uint64_t start;
    _Atomic uint64_t size; /* 0 once it has ended */
    uint32_t origin;
    bool counts_unseen;
    _Atomic uint64_t known_pages; /* seen to be touched, or resident from the start */
};

static inline bool range_holds(const struct range *range, uint64_t addr)
{
    return addr - range->start < range->size;
}

/* NULL if memory is spent. */
struct range *ranges_add(uint64_t start, uint64_t size, uint32_t origin);
struct range *ranges_find(uint64_t addr);

static inline void ranges_remove(struct range *range)
{
    range->size = 0;
}

void ranges_visit(void (*visit)(struct range *range));
void ranges_after_fork(void);
