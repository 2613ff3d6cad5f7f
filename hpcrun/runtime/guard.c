/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/runtime/guard.h"

#include "hpcrun/runtime/flush.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/runtime/sample.h"

static void catch_up(void *state)
{
    struct thread *thread = state;
    sample_book_deferred(thread);
    if (rows_want_flush(&thread->rows) && process_is_measured())
        flush_own_rows(thread, LOCK_PATIENCE_NS);
}

void guard_catch_up(struct thread *thread)
{
    thread_run_aside(catch_up, thread);
}

struct request {
    struct thread *thread;
    struct registers registers;
    size_t depth;
};

static void unwind_and_learn(void *argument)
{
    struct request *request = argument;
    struct unwind job = {.stack = request->thread->stack};
    request->depth = sample_unwind(request->thread, &job, &request->registers);
}

uint32_t guard_caller_node(struct thread *thread)
{
    /* Taking this address also makes the function save the frame pointer, as a trail needs. */
    uint64_t frame_addr = (uint64_t)__builtin_frame_address(0);
    uint32_t node = path_cache_find(&thread->paths, frame_addr);
    if (node)
        return node;

    struct request request;
    request.thread = thread;
    arch_capture(&request.registers);
    /* Learning a site takes locks and much stack, so it is done aside. */
    struct unwind job = {.stack = thread->stack, .kept_sites_only = true};
    job.trail = path_cache_begin(&thread->paths);
    request.depth = sample_unwind(thread, &job, &request.registers);
    if (job.end == UNWIND_NEW_SITE)
        thread_run_aside(unwind_and_learn, &request);

    size_t ours = 0;
    while (ours + 1 < request.depth &&
           frame_module(thread->frames[ours]) == frame_module(thread->frames[0]))
        ours++;
    node = cct_insert(&thread->tree, 0, thread->frames + ours, request.depth - ours);
    if (job.trail && job.end == UNWIND_COMPLETE)
        path_cache_keep(&thread->paths, frame_addr, node);
    return node;
}
