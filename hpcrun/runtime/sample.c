/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/runtime/sample.h"

#include <sched.h>

#include "hpcrun/openmp/paths.h"
#include "hpcrun/runtime/flush.h"
#include "hpcrun/runtime/measuring.h"
#include "hpcrun/runtime/part.h"
#include "hpcrun/runtime/process.h"

/* A signal this soon after a long handler was raised during it. */
#define LONG_HANDLER_NS (50 * NS_PER_US)
#define BACK_TO_BACK_NS (20 * NS_PER_US)
#define LONG_GAP 4 /* times the usual wait for a sample */

size_t sample_unwind_as_is(struct thread *thread, struct unwind *job,
                           const struct registers *registers)
{
    job->retain_recursion = process.settings.retain_recursion;
    job->frames = job->is_foreign ? job->frames : thread->frames;
    job->max_depth = job->max_depth ?: UNWIND_MAX_FRAMES;
    unwind(job, registers);
    bool whole = job->end == UNWIND_COMPLETE;
    job->frames[job->depth] = frame_make(0, whole ? thread->root : PLACEHOLDER_PARTIAL);
    return job->depth + 1;
}

size_t sample_unwind(struct thread *thread, struct unwind *job, const struct registers *registers)
{
    size_t depth = sample_unwind_as_is(thread, job, registers);
    return openmp.is_active ? paths_rewrite(thread, job, depth) : depth;
}

static uint32_t find_node(struct thread *thread, struct unwind *job, const ucontext_t *context)
{
    struct registers registers;
    arch_registers_of(&registers, &context->uc_mcontext);
    job->max_depth = process.settings.max_depth;
    size_t depth = sample_unwind(thread, job, &registers);
    uint32_t node = cct_insert(&thread->tree, 0, thread->frames, depth);
    atomic_store_explicit(&thread->last_node, node, memory_order_release);
    return node;
}

void sample_note_position(struct thread *thread, const ucontext_t *context)
{
    find_node(thread, &(struct unwind){0}, context);
}

static void charge_placeholder(struct thread *thread, enum placeholder placeholder, uint32_t metric,
                               uint64_t value)
{
    struct cct *tree = &thread->tree;
    uint32_t node = cct_child(tree, 0, frame_make(0, placeholder));
    cct_charge(tree, node, metric, 0, value);
    timeline_add(thread, &(struct timeline_point){monotonic_ns(), value, node, metric,
                                                  .cpu = (uint32_t)sched_getcpu()});
}

/* A long stretch with no sample between two of these is taken from the clock, or the reader would
 * share it out over what was measured. Doing that for ordinary gaps would bias the estimate. */
static void charge_stopped(struct thread *thread, uint32_t metric, uint64_t value)
{
    if (process.metrics[metric].total == TOTAL_CPU_TIME) {
        uint64_t before_ns = thread->samplers[metric].stopped_cpu_ns;
        uint64_t now_ns = sys_clock_ns(thread_clock(thread->record.tid, CPU_CLOCK_EXACT));
        thread->samplers[metric].stopped_cpu_ns = now_ns;
        if (before_ns && now_ns > before_ns + LONG_GAP * (value + process.settings.tick_ns))
            value = now_ns - before_ns;
    }
    struct cct *tree = &thread->tree;
    cct_charge(tree, cct_child(tree, 0, frame_make(0, PLACEHOLDER_STOPPED)), metric, 1, value);
}

static bool is_left_out(const struct thread *thread)
{
    const struct settings *settings = &process.settings;
    uint32_t number = thread->record.number;
    if (number < MAX_IGNORED_THREADS && settings->ignored_threads[number / 8] >> number % 8 & 1)
        return true;
    return settings->omp_serial_only && (thread->openmp.now.depth || thread->openmp.now.team);
}

bool sample_is_wanted(const struct thread *thread, uint64_t time_ns)
{
    return measuring_is_on_at(time_ns) && !is_left_out(thread);
}

static bool charge_if_stopped(struct thread *thread, uint64_t time_ns, uint32_t metric,
                              uint64_t value)
{
    bool is_on = sample_is_wanted(thread, time_ns);
    if (!is_on && is_left_out(thread))
        thread_count(thread, COUNT_LEFT_OUT, 1);
    if (is_on)
        thread->samplers[metric].stopped_cpu_ns = 0;
    else
        charge_stopped(thread, metric, value);
    return !is_on;
}

void sample_book_deferred(struct thread *thread)
{
    for (uint32_t i = 0; thread->has_deferred && i < process.settings.event_count; i++) {
        if (thread->samplers[i].deferred &&
            !charge_if_stopped(thread, monotonic_ns(), i, thread->samplers[i].deferred))
            charge_placeholder(thread, PLACEHOLDER_OVERHEAD, i, thread->samplers[i].deferred);
        thread->samplers[i].deferred = 0;
    }
    thread->has_deferred = false;
}

/* True if the cost arose in the runtime or while stopped, and has been booked as such. */
static bool charge_if_ours(const struct sample *sample, uint32_t metric, uint64_t value)
{
    struct thread *thread = sample->thread;
    if (thread->busy) {
        thread->samplers[metric].deferred += value;
        thread->has_deferred = true;
        return true;
    }
    if (charge_if_stopped(thread, sample->start_ns, metric, value))
        return true;
    bool raised_in_handler = sample->start_ns - thread->long_handler_end_ns < BACK_TO_BACK_NS;
    if (raised_in_handler)
        charge_placeholder(thread, PLACEHOLDER_OVERHEAD, metric, value);
    return raised_in_handler;
}

void sample_charge_backlog(struct sample *sample, uint32_t metric, uint64_t value)
{
    if (!charge_if_ours(sample, metric, value))
        charge_placeholder(sample->thread, PLACEHOLDER_SIGNAL_BLOCKED, metric, value);
}

void sample_count(const struct sample *sample, bool kept)
{
    static const enum count_kind shortfalls[] = {
        [UNWIND_NO_RULE] = COUNT_PARTIAL_NO_RULE,
        [UNWIND_BAD_STACK] = COUNT_PARTIAL_BAD_STACK,
        [UNWIND_TOO_DEEP] = COUNT_PARTIAL_TOO_DEEP,
    };
    struct thread *thread = sample->thread;
    thread_count(thread, COUNT_SAMPLES, 1);
    if (!kept)
        thread_count(thread, COUNT_DROPPED_NO_MEMORY, 1);
    else if (sample->unwind.end != UNWIND_COMPLETE)
        thread_count(thread, shortfalls[sample->unwind.end], 1);
    if (sample->unwind.decoded)
        thread_count(thread, COUNT_DECODED, 1);
}

void sample_locate(struct sample *sample)
{
    struct thread *thread = sample->thread;
    if (!sample->unwound) {
        sample->unwind.stack = thread->stack;
        sample->node = find_node(thread, &sample->unwind, sample->context);
        sample->unwound = true;
    }
}

void sample_charge(struct sample *sample, uint32_t metric, uint64_t value)
{
    struct thread *thread = sample->thread;
    if (charge_if_ours(sample, metric, value))
        return;
    sample_locate(sample);
    sample_count(sample, cct_charge(&thread->tree, sample->node, metric, 1, value) && sample->node);
    PARTS_CALL(sampled, sample, metric, value);
}

void sample_handle(const siginfo_t *info, const ucontext_t *context)
{
    struct thread *thread = thread_self;
    if (!thread || !thread->sampling)
        return;
    if (process.stopped)
        return thread_stop_sampling(thread);

    struct sample sample = {thread, info, context, .start_ns = monotonic_ns(),
                            .cpu = (uint32_t)sched_getcpu()};
    uint32_t count = process.settings.event_count;
    for (uint32_t i = 0; i < count; i++)
        thread->samplers[i].source->poll(&thread->samplers[i], &sample);
    uint64_t end_ns = monotonic_ns();
    for (uint32_t i = 0; sample.unwound && i < count; i++)
        thread->samplers[i].source->pace(&thread->samplers[i], &sample, end_ns - sample.start_ns);
    for (const struct part **part = parts_in_use; *part; part++)
        if ((*part)->poll) {
            (*part)->poll(&sample);
            end_ns = monotonic_ns();
        }
    if (flush_is_due(end_ns)) {
        flush_periodic();
        end_ns = monotonic_ns();
    } else if (rows_want_flush(&thread->rows)) {
        flush_own_rows(thread, 0);
        end_ns = monotonic_ns();
    }
    thread_count(thread, COUNT_OVERHEAD_NS, end_ns - sample.start_ns);
    if (end_ns - sample.start_ns > LONG_HANDLER_NS)
        thread->long_handler_end_ns = end_ns;
}
