/* SPDX-License-Identifier: BSD-3-Clause */
/* state.h - what the memory part keeps for each thread. */
#pragma once

#include "hpcrun/memory/origins.h"
#include "hpcrun/memory/ranges.h"

#define CALLER_SLOTS 512

struct touch_state {
    struct lock
        lock; /* over the ring of faults and the tally, which any thread may bring up to date */
    struct perf_event faults, prompter;
    uint64_t period; /* the prompter's */
    _Atomic uint32_t
        allocating; /* the origin of a large block that the allocator is making, or 0 */
    bool saw_page, saw_huge_page, saw_new_code; /* since the last signal */
    uint32_t calm_signals;                      /* in a row, with no new code */
    uint64_t wanted_period;                     /* once the allocator returns, or 0 */
    /* Who called a function when a signal last found the thread in it. */
    struct known_caller {
        uint64_t key;
        uint32_t node;
    } callers[CALLER_SLOTS];
    struct cct tally;
};

struct spe_state {
    struct perf_event_mmap_page *ring;
    unsigned char *trace;
};

struct memory_thread {
    /* By node and kind. Only the first `origins_used` may be set. */
    struct chunks origins;
    uint32_t origins_used;
    struct range *stack;
    struct touch_state touch;
    struct spe_state spe;
    struct cct accesses;
};

/* Blocks and faults that could not be recorded. */
extern _Atomic uint64_t memory_untracked_blocks, memory_lost_faults;
