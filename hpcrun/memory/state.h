/* SPDX-License-Identifier: BSD-3-Clause */
/* state.h - what the memory part keeps for each thread. */
#pragma once

#include "hpcrun/arch/operand.h"
#include "hpcrun/memory/origins.h"
#include "hpcrun/memory/ranges.h"

#define CALLER_SLOTS 512
#define OPERAND_SLOTS 1024

struct touch_state {
    /* Over the ring of faults and the tally, which any thread may bring up to date. */
    struct lock lock;
    struct perf_event faults, prompter;
    uint64_t period; /* the prompter's */
    /* The origin of a large block that the allocator is making, or 0. */
    _Atomic uint32_t allocating;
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
    /* By sampled instruction. Reading and decoding one costs more than unwinding its stack. */
    struct known_operand {
        uint64_t key;
        struct operand operand;
    } operands[OPERAND_SLOTS];
};

/* Blocks and faults that could not be recorded. */
extern _Atomic uint64_t memory_untracked_blocks, memory_lost_faults;
