/* SPDX-License-Identifier: BSD-3-Clause */
/* unwind.h - walks a stack from a set of registers.
 * Signals: safe, but for unwind_start; it needs about 64 KB of stack.
 * Holds:   it never faults and never writes to the stack, whatever the registers hold. It prefers a
 *          partial path to a guess. */
#pragma once

#include "hpcrun/arch/arch.h"
#include "hpcrun/unwind/module.h"

#define UNWIND_MAX_FRAMES 65535

enum unwind_end {
    UNWIND_COMPLETE,
    UNWIND_NO_RULE,
    UNWIND_BAD_STACK,
    UNWIND_TOO_DEEP,
    UNWIND_NEW_SITE, /* only with `kept_sites_only` */
};

#define UNWIND_TRAIL_WORDS 512

/* The words of the stack that decided a walk. */
struct unwind_trail {
    uint32_t count;
    bool is_broken; /* something else decided it too */
    bool has_late_module;
    struct unwind_word {
        const uint64_t *addr;
        uint64_t value;
    } words[UNWIND_TRAIL_WORDS];
};

struct unwind {
    /* From the stack pointer to the end of this, memory is read without a check. */
    struct span stack;
    bool retain_recursion;
    bool kept_sites_only; /* then it takes no lock, and needs only 6 KB of stack */
    bool is_foreign;  /* another thread's stack, which may change, and of which only SP is known */
    uint64_t *frames; /* the innermost first */
    size_t max_depth;
    struct unwind_trail *trail; /* or NULL; the first frame must save the frame pointer */

    size_t depth;
    enum unwind_end end;
    bool decoded; /* some frame had no unwind table */
};

/* Call once, before any other thread exists. False if memory is spent. */
bool unwind_start(void);

void unwind(struct unwind *job, const struct registers *registers);
