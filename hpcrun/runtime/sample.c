/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/runtime/sample.h"

#include "hpcrun/runtime/flush.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/unwind/unwind.h"

/* A signal this soon after a long handler was raised during it. */
#define LONG_HANDLER_NS (50 * NS_PER_US)
#define BACK_TO_BACK_NS (20 * NS_PER_US)

size_t sample_unwind(struct thread *thread, const struct registers *registers, struct span stack,
                     struct sample *sample)
{
    static const enum count_kind shortfalls[] = {
        [UNWIND_COMPLETE] = COUNT_KINDS,
        [UNWIND_NO_RULE] = COUNT_PARTIAL_NO_RULE,
        [UNWIND_BAD_STACK] = COUNT_PARTIAL_BAD_STACK,
        [UNWIND_TOO_DEEP] = COUNT_PARTIAL_TOO_DEEP,
    };
    struct unwind job = {
        .stack = stack,
        .retain_recursion = process.settings.retain_recursion,
        .frames = thread->frames,
        .max_depth = UNWIND_MAX_FRAMES,
    };
    unwind(&job, registers);
    bool whole = job.end == UNWIND_COMPLETE;
    thread->frames[job.depth] = frame_make(0, whole ? thread->root : PLACEHOLDER_PARTIAL);
    if (sample) {
        sample->shortfall = shortfalls[job.end];
        sample->decoded = job.decoded;
    }
    return job.depth + 1;
}

static uint32_t find_node(struct thread *thread, const ucontext_t *context, struct span stack,
                          struct sample *sample)
{
    struct registers registers;
    arch_registers_of(&registers, &context->uc_mcontext);
    size_t depth = sample_unwind(thread, &registers, stack, sample);
    uint32_t node = cct_insert(&thread->tree, 0, thread->frames, depth);
    atomic_store_explicit(&thread->last_node, node, memory_order_release);
    return node;
}

void sample_note_position(struct thread *thread, const ucontext_t *context)
{
    find_node(thread, context, (struct span){0}, NULL);
}

static uint32_t sample_node(struct sample *sample)
{
    if (!sample->unwound)
        sample->node = find_node(sample->thread, sample->context, sample->thread->stack, sample);
    sample->unwound = true;
    return sample->node;
}

static void charge_placeholder(struct sample *sample, enum placeholder placeholder, uint32_t metric,
                               uint64_t value)
{
    struct cct *tree = &sample->thread->tree;
    cct_charge(tree, cct_child(tree, 0, frame_make(0, placeholder)), metric, 0, value);
}

static bool was_raised_in_handler(const struct sample *sample)
{
    return sample->start_ns - sample->thread->long_handler_end_ns < BACK_TO_BACK_NS;
}

void sample_charge_backlog(struct sample *sample, uint32_t metric, uint64_t value)
{
    charge_placeholder(
        sample, was_raised_in_handler(sample) ? PLACEHOLDER_OVERHEAD : PLACEHOLDER_SIGNAL_BLOCKED,
        metric, value);
}

void sample_charge(struct sample *sample, uint32_t metric, uint64_t value)
{
    struct thread *thread = sample->thread;
    if (was_raised_in_handler(sample))
        return charge_placeholder(sample, PLACEHOLDER_OVERHEAD, metric, value);
    uint32_t node = sample_node(sample);
    bool kept = cct_charge(&thread->tree, node, metric, 1, value) && node;
    thread_count(thread, COUNT_SAMPLES, 1);
    if (!kept)
        thread_count(thread, COUNT_DROPPED_NO_MEMORY, 1);
    else if (sample->shortfall != COUNT_KINDS)
        thread_count(thread, sample->shortfall, 1);
    if (sample->decoded)
        thread_count(thread, COUNT_DECODED, 1);
}

void sample_handle(const siginfo_t *info, const ucontext_t *context)
{
    struct thread *thread = thread_self;
    if (!thread || !thread->sampling)
        return;
    if (process.stopped)
        return thread_stop_sampling(thread);

    struct sample sample = {thread, info, context, .start_ns = monotonic_ns()};
    uint32_t count = process.settings.event_count;
    for (uint32_t i = 0; i < count; i++)
        thread->samplers[i].source->poll(&thread->samplers[i], &sample);
    uint64_t end_ns = monotonic_ns();
    for (uint32_t i = 0; sample.unwound && i < count; i++)
        thread->samplers[i].source->pace(&thread->samplers[i], &sample, end_ns - sample.start_ns);
    if (flush_is_due(end_ns)) {
        flush_periodic();
        end_ns = monotonic_ns();
    }
    thread_count(thread, COUNT_OVERHEAD_NS, end_ns - sample.start_ns);
    if (end_ns - sample.start_ns > LONG_HANDLER_NS)
        thread->long_handler_end_ns = end_ns;
}
