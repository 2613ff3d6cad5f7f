/* SPDX-License-Identifier: BSD-3-Clause */
/* The memory part. It is only in the copy of the runtime that hpcrun loads when asked to. */
#include "hpcrun/runtime/part.h"

#include "hpcrun/memory/access.h"
#include "hpcrun/memory/allocator.h"
#include "hpcrun/memory/heap.h"
#include "hpcrun/memory/operators.h"
#include "hpcrun/memory/pages.h"
#include "hpcrun/memory/spe.h"
#include "hpcrun/memory/statics.h"
#include "hpcrun/memory/touch.h"
#include "hpcrun/runtime/flush.h"
#include "hpcrun/runtime/process.h"

_Atomic uint64_t memory_untracked_blocks, memory_lost_faults;

static const struct table_spec *process_table;

static bool tracks_all(void)
{
    return process.settings.memory.tracking == TRACK_ALL;
}

static bool start_memory(void)
{
    if (process.settings.memory.tracking == TRACK_NONE)
        return false;
    process_table = rows_declare(DATA_PROCESS_TABLE, DATA_PROCESS_COLUMNS);
    path_cache_unloads++;
    allocator_start();
    operators_start();
    blocks_reset(tracks_all());
    origins_start();
    pages_start();
    touch_start();
    access_start();
    spe_start();
    heap_start();
    return true;
}

/* A stack that the program allocated itself is that block. */
static struct range *add_stack(struct thread *thread)
{
    struct span stack = thread->stack;
    struct origin *origin =
        ranges_find(stack.end - 1) ? NULL : origin_add(DATA_STACK, thread, 0, 0);
    return origin ? ranges_add(stack.start, stack.end - stack.start, origin->id) : NULL;
}

static void start_thread(struct thread *thread)
{
    struct memory_thread *state = thread->memory ?: memory_map(sizeof *state);
    if (!state)
        return;
    state->origins_used = 0;
    cct_clear(&state->accesses);
    state->stack = process.settings.memory.objects ? add_stack(thread) : NULL;
    thread->memory = state;
    touch_thread_start(thread);
    spe_thread_start(thread);
}

static void end_thread(struct thread *thread)
{
    origins_thread_end();
    if (!thread->memory)
        return;
    spe_thread_end(thread);
    touch_thread_end(thread);
    if (thread->memory->stack) {
        pages_forget(thread->memory->stack);
        ranges_remove(thread->memory->stack);
    }
}

/* A child answers only for what it allocates itself. */
static void after_fork(void)
{
    memory_untracked_blocks = memory_lost_faults = 0;
    blocks_reset(tracks_all());
    ranges_after_fork();
    origins_after_fork();
    pages_after_fork();
    statics_after_fork();
    touch_after_fork();
}

static void poll(struct sample *sample)
{
    if (!sample->thread->memory)
        return;
    touch_poll(sample);
    spe_poll(sample);
}

static void sampled(struct sample *sample, uint32_t metric, uint64_t value)
{
    if (sample->thread->memory && process.settings.memory.objects)
        access_sampled(sample, metric, value);
}

static void flush_thread(struct thread *thread)
{
    if (!thread->memory)
        return;
    touch_flush_thread(thread);
    access_flush_thread(thread);
}

static void flush_process(bool is_last)
{
    if (is_last)
        touch_count_unseen();
    origins_flush();
    flush_write_row(process_table, 0,
                    (uint64_t[]){tracks_all(), process.settings.page_size, pages_numa_node_count,
                                 memory_lost_faults, memory_untracked_blocks});
}

const struct part memory_part = {
    .start = start_memory,
    .thread_start = start_thread,
    .thread_end = end_thread,
    .after_fork = after_fork,
    .poll = poll,
    .sampled = sampled,
    .flush_thread = flush_thread,
    .flush_process = flush_process,
};
