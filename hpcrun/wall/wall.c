/* SPDX-License-Identifier: BSD-3-Clause */
/* A thread's clocks say exactly how long it was off the CPU, and the scheduler how much of that it
 * queued. Visits say where it was blocked. Each is worth one period, so that short and long waits
 * get their fair shares, but the charges never run more than a period ahead of the clocks. */
#include "hpcrun/wall/wall.h"

#include "hpcrun/runtime/flush.h"
#include "hpcrun/runtime/part.h"
#include "hpcrun/runtime/proc.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/runtime/sample.h"
#include "hpcrun/wall/watcher.h"

#define NO_METRIC UINT32_MAX
/* The two clocks are read about this far apart, so less is no sign that a thread left its CPU. */
#define CLOCK_SKEW_NS 2000

uint64_t wall_period_ns;
static uint32_t realtime = NO_METRIC, blocktime = NO_METRIC;

struct visit {
    struct thread *thread;
    uint64_t now_ns, cpu_ns;
    bool is_measuring;
    struct unwind stack; /* its depth is 0 unless the thread is blocked; the root is included */
};

static uint64_t cpu_time(const struct thread *thread)
{
    return sys_clock_ns(thread_clock(thread->record.tid, CPU_CLOCK_EXACT));
}

/* The file says "running", or ends with the stack pointer and the program counter. */
static bool read_registers(struct registers *out, const struct thread *thread)
{
    char text[256];
    thread_read_proc(thread->record.tid, "syscall", text, sizeof text);
    char *last = strrchr(text, ' ');
    if (!last)
        return false;
    *out = (struct registers){.pc = (uint64_t)proc_number(last)};
    *last = '\0';
    out->value[REG_SP] = (uint64_t)proc_number(strrchr(text, ' ') ?: "");
    return out->pc != 0;
}

static void look_at_stack(struct visit *visit)
{
    static uint64_t *frames;
    frames = frames ?: memory_map((UNWIND_MAX_FRAMES + 1) * sizeof *frames);
    struct thread *thread = visit->thread;
    struct registers registers;
    if (!frames || !read_registers(&registers, thread))
        return;
    visit->stack = (struct unwind){.stack = thread->stack,
                                   .is_foreign = true,
                                   .frames = frames,
                                   .max_depth = process.settings.max_depth};
    visit->stack.depth = sample_unwind(thread, &visit->stack, &registers);
    if (cpu_time(thread) != visit->cpu_ns) /* it woke, and the stack changed under us */
        visit->stack.depth = 0;
}

static void charge(const struct visit *visit, uint32_t node, uint32_t metric, uint64_t periods)
{
    struct thread *thread = visit->thread;
    if (metric == NO_METRIC)
        return;
    uint64_t value = periods * wall_period_ns;
    if (!visit->is_measuring)
        node = cct_child(&thread->tree, 0, frame_make(0, PLACEHOLDER_STOPPED));
    cct_charge(&thread->tree, node, metric, 1, value);
    if (!visit->is_measuring)
        return;
    thread->must_be_written = true;
    timeline_add(thread, &(struct timeline_point){visit->now_ns, value, node, metric,
                                                  thread->timeline.cpu, .in_kernel = true});
}

static void charge_blocked(const struct visit *visit, uint64_t periods)
{
    struct wall_state *state = &visit->thread->wall;
    if (!state->blocked_node || !periods)
        return;
    state->unbooked_ns -= (int64_t)(periods * wall_period_ns);
    charge(visit, state->blocked_node, realtime, periods);
    charge(visit, state->blocked_node, blocktime, periods);
    struct sample sample = {.thread = visit->thread,
                            .unwind = {.end = state->unwind_end, .decoded = state->is_decoded}};
    if (visit->is_measuring)
        sample_count(&sample, true);
}

static uint64_t affordable(const struct wall_state *state, uint64_t periods)
{
    uint64_t most = state->unbooked_ns > 0 ? (uint64_t)state->unbooked_ns / wall_period_ns : 0;
    return periods < most ? periods : most;
}

/* Under the place where it was last seen, which is where it was preempted or woken. */
static void charge_queued(const struct visit *visit, uint64_t queued_ns)
{
    struct thread *thread = visit->thread;
    struct wall_state *state = &thread->wall;
    uint64_t due =
        queued_ns > state->queued_ns ? (queued_ns - state->queued_ns) / wall_period_ns : 0;
    state->queued_ns += due * wall_period_ns;
    /* A thread that has been woken but has not yet run looks blocked, and was charged as such. */
    uint64_t periods = affordable(state, due);
    state->unbooked_ns -= (int64_t)(periods * wall_period_ns);
    if (periods)
        charge(visit,
               cct_child(&thread->tree, thread->last_node, frame_make(0, PLACEHOLDER_QUEUED)),
               realtime, periods);
}

/* The periods that a late watcher missed are shared by the places at each end of the gap. */
static void charge_move(struct visit *visit, uint64_t periods)
{
    struct thread *thread = visit->thread;
    struct wall_state *state = &thread->wall;
    const struct unwind *stack = &visit->stack;
    uint64_t missed = affordable(state, periods - 1);
    uint64_t earlier = !state->blocked_node ? 0 : stack->depth ? missed / 2 : missed;
    struct visit before = *visit;
    before.is_measuring &= state->was_measuring;
    charge_blocked(&before, earlier);

    state->blocked_node = 0;
    if (!stack->depth)
        return;
    state->blocked_node = cct_insert(&thread->tree, 0, stack->frames, stack->depth);
    state->unwind_end = (uint8_t)stack->end;
    state->is_decoded = stack->decoded;
    thread->last_node = state->blocked_node;
    if (state->unbooked_ns > 0)
        charge_blocked(visit, missed - earlier + 1);
}

static void visit_watched(struct thread *thread, uint64_t periods)
{
    struct wall_state *state = &thread->wall;
    struct visit visit = {thread, .now_ns = monotonic_ns(), .cpu_ns = cpu_time(thread)};
    if (!visit.cpu_ns) /* it left by a system call of its own */
        return;
    visit.is_measuring = sample_is_wanted(thread, visit.now_ns);
    int64_t off_ns = (int64_t)(visit.now_ns - state->seen_ns - (visit.cpu_ns - state->cpu_ns));
    bool has_stayed = state->blocked_node && visit.cpu_ns == state->cpu_ns;
    state->unbooked_ns += off_ns;
    state->seen_ns = visit.now_ns;
    state->cpu_ns = visit.cpu_ns;

    uint64_t queued_ns = 0;
    if (!has_stayed && off_ns > CLOCK_SKEW_NS) {
        look_at_stack(&visit);
        queued_ns = affordable(state, 1) ? thread_queued_ns(thread->record.tid) : 0;
    }
    if (!loan_take(&thread->loan, &thread->busy)) {
        state->blocked_node = 0;
        return;
    }
    if (has_stayed) {
        charge_blocked(&visit, periods);
    } else {
        charge_queued(&visit, queued_ns);
        charge_move(&visit, periods);
    }
    loan_return(&thread->loan);
    state->was_measuring = visit.is_measuring;
    if (rows_want_flush(&thread->rows))
        flush_due_ns = 0;
}

void wall_visit(struct thread *thread, uint64_t periods)
{
    if (!lock_try(&thread->wall.lock))
        return;
    if (thread->wall.is_watched && __atomic_load_n(&thread->running, __ATOMIC_ACQUIRE))
        visit_watched(thread, periods);
    lock_release(&thread->wall.lock);
}

static bool start_wall(void)
{
    for (uint32_t i = 0; i < process.settings.event_count; i++) {
        const struct event *event = &process.settings.events[i];
        if (event->source != SOURCE_REALTIME && event->source != SOURCE_BLOCKTIME)
            continue;
        *(event->source == SOURCE_REALTIME ? &realtime : &blocktime) = i;
        process.metrics[i].total =
            event->source == SOURCE_REALTIME ? TOTAL_ELAPSED : TOTAL_AS_CHARGED;
        if (!wall_period_ns || event->period < wall_period_ns)
            wall_period_ns = event->period;
    }
    if (wall_period_ns && wall_period_ns < WATCHER_MIN_PERIOD_NS)
        wall_period_ns = WATCHER_MIN_PERIOD_NS;
    return wall_period_ns;
}

static void thread_start(struct thread *thread)
{
    struct wall_state *state = &thread->wall;
    thread->loan.is_offered = true;
    state->blocked_node = 0;
    state->unbooked_ns = 0;
    state->queued_ns = thread_queued_ns(thread->record.tid);
    state->seen_ns = state->start_ns = monotonic_ns();
    state->cpu_ns = cpu_time(thread);
    __atomic_store_n(&state->is_watched, true, __ATOMIC_RELEASE);
}

static void thread_end(struct thread *thread)
{
    bool has_lock = lock_wait(&thread->wall.lock, LOCK_PATIENCE_NS);
    thread->wall.is_watched = false;
    if (has_lock)
        lock_release(&thread->wall.lock);
}

static void after_fork(void)
{
    watcher_after_fork();
    if (thread_self) {
        thread_self->loan.is_out = false;
        lock_release(&thread_self->wall.lock);
    }
}

const struct part wall_part = {.start = start_wall,
                               .thread_start = thread_start,
                               .thread_end = thread_end,
                               .after_fork = after_fork};

/* The watcher does all of this source's work. */
static bool start_nothing(struct sampler *sampler)
{
    return sampler;
}

static void poll_nothing(struct sampler *sampler, struct sample *sample)
{
    (void)sampler, (void)sample;
}

static void pace_nothing(struct sampler *sampler, const struct sample *sample, uint64_t took_ns)
{
    (void)sampler, (void)sample, (void)took_ns;
}

static void stop_nothing(struct sampler *sampler)
{
    (void)sampler;
}

const struct source blocktime_source = {start_nothing, poll_nothing, pace_nothing, stop_nothing,
                                        stop_nothing,  NULL,         NULL};
