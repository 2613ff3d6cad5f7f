/* SPDX-License-Identifier: BSD-3-Clause */
/* rule.h - how to get a caller's registers from those of the frame that it called. */
#pragma once

#include "hpcrun/arch/arch.h"

/* Not a register, but the word at the rule's `indirect` location. A function that realigns its
 * stack keeps the old stack pointer in memory, and everything else is found from that. */
#define REG_INDIRECT REG_COUNT

enum location_kind {
    LOCATION_UNKNOWN,
    LOCATION_VALUE, /* base + offset */
    LOCATION_SAVED, /* the word at base + offset */
};

struct location {
    int32_t offset;
    uint8_t base;
    uint8_t kind;
};

struct rule {
    struct location return_addr; /* unknown in the outermost frame */
    struct location indirect;
    struct location reg[REG_COUNT];
};

static inline struct location location_value(unsigned base, int32_t offset)
{
    return (struct location){offset, (uint8_t)base, LOCATION_VALUE};
}

static inline struct location location_saved(unsigned base, int32_t offset)
{
    return (struct location){offset, (uint8_t)base, LOCATION_SAVED};
}

static inline bool location_equal(struct location a, struct location b)
{
    return a.kind == b.kind && a.base == b.base && a.offset == b.offset;
}
