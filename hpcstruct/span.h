/* SPDX-License-Identifier: BSD-3-Clause */
/* span.h - address ranges, and the search of any array whose items begin with an address. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "lib/base/alloc.h"

/* No index. */
#define NONE UINT32_MAX

struct span {
    uint64_t start, end;
};

static inline bool span_holds(struct span span, uint64_t addr)
{
    return addr >= span.start && addr < span.end;
}

static inline uint64_t leading_addr(const void *item)
{
    uint64_t addr;
    memcpy(&addr, item, sizeof addr);
    return addr;
}

static inline int compare_leading_addrs(const void *a, const void *b)
{
    return COMPARE(leading_addr(a), leading_addr(b));
}

/* How many of the sorted items begin at or below `addr`. */
static inline size_t count_up_to(const void *items, size_t count, size_t item_size, uint64_t addr)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (leading_addr((const char *)items + middle * item_size) <= addr)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

#define vec_count_up_to(vec, addr) count_up_to((vec)->at, (vec)->count, sizeof *(vec)->at, addr)

/* The index of the item that holds `addr`, or NONE. Items begin with a span and do not overlap. */
static inline uint32_t find_span(const void *items, size_t count, size_t item_size, uint64_t addr)
{
    size_t below = count_up_to(items, count, item_size, addr);
    struct span span = {0};
    if (below)
        memcpy(&span, (const char *)items + (below - 1) * item_size, sizeof span);
    return addr < span.end ? below - 1 : NONE;
}

#define vec_find_span(vec, addr) find_span((vec)->at, (vec)->count, sizeof *(vec)->at, addr)

/* The index of the last item that begins exactly at `addr`, or NONE. */
static inline uint32_t find_addr(const void *items, size_t count, size_t item_size, uint64_t addr)
{
    size_t below = count_up_to(items, count, item_size, addr);
    bool found =
        items && below && leading_addr((const char *)items + (below - 1) * item_size) == addr;
    return found ? below - 1 : NONE;
}

#define vec_find_addr(vec, addr) find_addr((vec)->at, (vec)->count, sizeof *(vec)->at, addr)

/* Whether any of the sorted addresses is in the span. NULL stands for every address. */
static inline bool span_is_wanted(struct span span, const uint64_t *addrs, size_t count)
{
    if (!addrs)
        return true;
    size_t below = count_up_to(addrs, count, sizeof *addrs, span.end - 1);
    return below && addrs[below - 1] >= span.start;
}
