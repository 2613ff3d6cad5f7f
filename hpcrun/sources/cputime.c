/* SPDX-License-Identifier: BSD-3-Clause */
/* CPU time, from two clocks, as neither is right alone.
 *
 * User time comes from perf's task clock, which keeps any rate and is not tied to the kernel's
 * tick. But it must not signal from kernel mode, so it cannot see system time. That comes from a
 * POSIX timer that fires at every tick: its signal waits until the system call returns, and the
 * tick clocks then say how much system time to charge to that call.
 *
 * The timer also supplies user time if perf is refused, and until a thread that may be short has
 * run long enough to be worth a perf event. That is the main thread, as a machine's first event
 * takes tens of milliseconds to open, and any thread after several short ones. */
#include "hpcrun/runtime/process.h"
#include "hpcrun/runtime/sample.h"
#include "hpcrun/runtime/signals.h"
#include "hpcrun/sources/kernel_names.h"
#include "lib/base/hash.h"

/* A fixed period could lock onto a loop of the same length, so it is drawn afresh: often at first,
 * when each sample counts for much. But a draw costs up to several samples, which at a high rate
 * would take time from the start of the run. */
#define MIN_SAMPLES_PER_DRAW 6
#define MAX_SAMPLES_PER_DRAW 128
#define MIN_NS_PER_DRAW (25 * NS_PER_MS)
#define HANDOVER_TICKS 2
#define BACKLOG_TICKS 3
#define SHORT_THREADS_TO_WAIT 4
#define SHORT_THREADS_TO_REST 32
#define MIN_FIRST_PERIOD_NS (50 * NS_PER_US)
/* Kernel stacks cost an interrupt for each period of CPU time, and a scan of the kernel's symbols,
 * so only a thread with this much system time, and this share of it, gets them. */
#define KERNEL_STACKS_AFTER_NS (100 * NS_PER_MS)
#define KERNEL_STACKS_SHARE 50

static atomic_uint short_threads_in_a_row;

static uint64_t random_below(struct cputime_state *state, uint64_t limit)
{
    state->random = hash_mix(state->random, 0x2545f4914f6cdd1d);
    return (state->random >> 8) % limit;
}

static bool start_timer(struct sampler *sampler)
{
    struct sigevent notice = {
        .sigev_notify = SIGEV_THREAD_ID,
        .sigev_signo = SAMPLE_SIGNAL,
        .sigev_value.sival_int = SIGNAL_TIMER_COOKIE + (int)sampler->metric,
        ._sigev_un._tid = (pid_t)sampler->thread->record.tid,
    };
    /* An older kernel raises the signal at the tick itself, which would interrupt a system call.
     * There the timer counts user ticks only, and system time goes unsampled. */
    clockid_t clock = thread_clock(
        0, process.settings.timers_wait_for_return ? CPU_CLOCK_TICKS : CPU_CLOCK_USER_TICKS);
    struct itimerspec every_tick = {.it_value.tv_nsec = 1, .it_interval.tv_nsec = 100 * NS_PER_US};
    sampler->cputime.timer = -1;
    return sys(SYS_timer_create, clock, &notice, &sampler->cputime.timer) == 0 &&
           sys(SYS_timer_settime, sampler->cputime.timer, 0, &every_tick, NULL) == 0;
}

static void open_perf(struct sampler *sampler, uint64_t period_ns, enum perf_flags flags)
{
    struct perf_event old = sampler->perf;
    struct perf_event_attr attr = event_attr(sampler->event, sampler->event->terms, period_ns);
    if (perf_open(&sampler->perf, &attr, 1, PERF_SIGNALS | flags)) {
        sampler->cputime.perf_period_ns = period_ns;
        perf_close(&old);
    } else {
        sampler->perf = old; /* perhaps the program has no descriptor to spare */
    }
}

/* Without the descriptor it takes a new event. That costs six times as much, and unmapping the old
 * one's ring interrupts every other thread. */
static void set_period(struct sampler *sampler, uint64_t period_ns)
{
    if (perf_set_period(&sampler->perf, period_ns))
        sampler->cputime.perf_period_ns = period_ns;
    else
        open_perf(sampler, period_ns, PERF_SPARE_FD);
}

/* Within 50%, so that a loop as long as the period is met at every speed. Steps of the golden ratio
 * spread the draws evenly, which keeps the rate as asked. Mirrored pairs would too, but the second
 * would sample again just that part of such a loop which the first had. */
static void draw_period(struct sampler *sampler)
{
    struct cputime_state *state = &sampler->cputime;
    uint32_t least = (uint32_t)(MIN_NS_PER_DRAW / sampler->period);
    uint32_t length =
        (least > MIN_SAMPLES_PER_DRAW ? least : MIN_SAMPLES_PER_DRAW) + state->draws / 2;
    state->samples_until_redraw = length < MAX_SAMPLES_PER_DRAW ? length : MAX_SAMPLES_PER_DRAW;
    state->thousandths =
        state->draws++ ? (state->thousandths + 619) % 1000 : (uint32_t)random_below(state, 1000);
    set_period(sampler, sampler->period * (500 + state->thousandths) / 1000 +
                            random_below(state, sampler->period / 1000 + 1));
}

static void hand_over_after(struct sampler *sampler, uint64_t wait_ns)
{
    struct cputime_state *state = &sampler->cputime;
    state->tried_perf = true;
    open_perf(sampler, wait_ns + random_below(state, sampler->period) + MIN_FIRST_PERIOD_NS, 0);
    if (!sampler->perf.ring) /* once, however many clocks the thread has */
        sampler->thread->counts[COUNT_THREADS_TICK_ONLY] = 1;
}

/* On a shared core a thread can run for long between ticks, so where an event is cheap it waits for
 * none. That is so for a new thread, and so for its creator. */
static void hand_over_at_once(struct sampler *sampler)
{
    if (sampler->cputime.tried_perf || short_threads_in_a_row >= SHORT_THREADS_TO_WAIT)
        return;
    sampler->cputime.handed_over = true;
    hand_over_after(sampler, 0);
}

/* An event costs its thread a timer at every context switch, and one that makes and joins short
 * threads does little else. So it rests its event meanwhile, if ticks can keep the rate. */
static void prepare_to_create(struct sampler *sampler)
{
    struct cputime_state *state = &sampler->cputime;
    state->created_since_tick = true;
    hand_over_at_once(sampler);
    if (short_threads_in_a_row >= SHORT_THREADS_TO_REST && sampler->perf.ring &&
        sampler->period >= process.settings.tick_ns) {
        perf_close(&sampler->perf);
        state->rests = true;
    }
}

static void end_rest_if_idle(struct sampler *sampler)
{
    struct cputime_state *state = &sampler->cputime;
    if (state->rests && !state->created_since_tick) {
        state->rests = false;
        state->samples_until_redraw = 0;
        hand_over_after(sampler, 0);
    }
    state->created_since_tick = false;
}

static bool start(struct sampler *sampler)
{
    struct cputime_state *state = &sampler->cputime;
    struct thread *thread = sampler->thread;
    *state = (struct cputime_state){.random = hash_mix(thread->start_cpu_ns, thread->record.tid),
                                    .kernel = PERF_EVENT_NONE};
    if (sampler->period < process.settings.min_period_ns) {
        sampler->period = process.settings.min_period_ns;
        thread_count(thread, COUNT_BACKOFFS, 1);
    }
    state->asked_period_ns = sampler->period;
    /* A random start gives a thread shorter than a period its fair chance of a sample. */
    state->user_credit_ns = random_below(state, sampler->period);
    state->system_credit_ns = random_below(state, sampler->period);
    if (thread->record.number == 0) { /* the others' clocks start at zero */
        state->all_ticks_ns = sys_clock_ns(thread_clock(0, CPU_CLOCK_TICKS));
        state->user_ticks_ns = sys_clock_ns(thread_clock(0, CPU_CLOCK_USER_TICKS));
    }
    /* With the watcher or other tasks on its core, the main thread too may miss every tick. */
    if (thread->record.number || wall_period_ns || process.settings.is_crowded)
        hand_over_at_once(sampler);
    return start_timer(sampler);
}

static void poll_perf(struct sampler *sampler, struct sample *sample)
{
    struct cputime_state *state = &sampler->cputime;
    uint64_t overflows = perf_drain(&sampler->perf).overflows;
    if (!overflows)
        return;
    if (overflows > 1)
        sample_charge_backlog(sample, sampler->metric, (overflows - 1) * state->perf_period_ns);
    /* The first event's period was only the wait until its turn. */
    sample_charge(sample, sampler->metric,
                  state->samples_until_redraw ? state->perf_period_ns : sampler->period);
    if (state->samples_until_redraw > 1) {
        state->samples_until_redraw--;
        return;
    }
    if (sampler->period >= 2 * state->asked_period_ns && !sampler->slow_samples)
        sampler->period /= 2; /* what made samples slow may have passed */
    draw_period(sampler);
}

/* Ticks stand for the first HANDOVER_TICKS of a thread's time and perf for the rest. The boundary
 * is fixed on the exact clock: one that followed the ticks would count some time twice. */
static bool ticks_supply_user_time(struct sampler *sampler)
{
    struct cputime_state *state = &sampler->cputime;
    if (state->handed_over)
        return !sampler->perf.ring;
    uint64_t tick_ns = process.settings.tick_ns, boundary_ns = HANDOVER_TICKS * tick_ns;
    uint64_t age_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) - sampler->thread->start_cpu_ns;
    if (!state->tried_perf && age_ns >= boundary_ns - tick_ns)
        hand_over_after(sampler, age_ns < boundary_ns ? boundary_ns - age_ns : 0);
    state->handed_over = age_ns >= boundary_ns;
    return !state->handed_over || !sampler->perf.ring;
}

/* Time is saved up until it is worth a whole period, which keeps a low rate low. */
static uint64_t spend(const struct sampler *sampler, uint64_t *credit_ns, uint64_t time_ns)
{
    *credit_ns += time_ns;
    uint64_t value_ns = *credit_ns - *credit_ns % sampler->period;
    *credit_ns -= value_ns;
    return value_ns;
}

static void log_kernel_stacks(struct sampler *sampler)
{
    struct cputime_state *state = &sampler->cputime;
    struct perf_event *perf = &state->kernel;
    if (!state->tried_kernel && state->system_ns >= KERNEL_STACKS_AFTER_NS &&
        state->system_ns * KERNEL_STACKS_SHARE >= state->all_ticks_ns) {
        state->tried_kernel = true;
        uint64_t period_ns = sampler->period - random_below(state, sampler->period / 10 + 1);
        if (kernel_has_names())
            kernel_open(perf, event_attr(sampler->event, sampler->event->terms, period_ns), 0);
    }
    for (struct perf_record record; perf->ring && ring_peek(perf->ring, perf->format, &record);) {
        if (record.header.type == PERF_RECORD_SAMPLE)
            kernel_log_add(sampler, perf, &record, sampler->period);
        ring_skip(perf->ring, &record);
    }
}

static void spend_ticks(struct sampler *sampler, struct sample *sample, uint64_t user_ns,
                        uint64_t system_ns)
{
    struct cputime_state *state = &sampler->cputime;
    state->system_ns += system_ns;
    if (system_ns)
        log_kernel_stacks(sampler);
    uint64_t value_ns = spend(sampler, &state->user_credit_ns, user_ns);
    if (value_ns)
        sample_charge(sample, sampler->metric, value_ns);
    value_ns = spend(sampler, &state->system_credit_ns, system_ns);
    if (value_ns)
        kernel_charge_like_logged(sampler, sample, value_ns);
}

static uint64_t advance(uint64_t *reading_ns, enum cpu_clock clock)
{
    uint64_t before_ns = *reading_ns;
    *reading_ns = sys_clock_ns(thread_clock(0, clock));
    return *reading_ns > before_ns ? *reading_ns - before_ns : 0;
}

static void poll_ticks(struct sampler *sampler, struct sample *sample)
{
    struct cputime_state *state = &sampler->cputime;
    uint64_t user_ns = advance(&state->user_ticks_ns, CPU_CLOCK_USER_TICKS);
    uint64_t all_ns = advance(&state->all_ticks_ns, CPU_CLOCK_TICKS);
    bool sees_system = process.settings.timers_wait_for_return && all_ns > user_ns;
    uint64_t system_ns = sees_system ? all_ns - user_ns : 0;
    /* Each user tick has its own signal, unless that was blocked. */
    bool is_backlog = user_ns >= BACKLOG_TICKS * process.settings.tick_ns;
    bool had_perf = sampler->perf.ring;
    if (!ticks_supply_user_time(sampler) && (had_perf || !is_backlog))
        user_ns = 0;

    if (is_backlog)
        sample_charge_backlog(sample, sampler->metric, user_ns + system_ns);
    else
        spend_ticks(sampler, sample, user_ns, system_ns);
    end_rest_if_idle(sampler);
}

static void poll(struct sampler *sampler, struct sample *sample)
{
    if (perf_has_news(&sampler->perf))
        poll_perf(sampler, sample);
    if (sample->info->si_code == SI_TIMER &&
        sample->info->si_value.sival_int == SIGNAL_TIMER_COOKIE + (int)sampler->metric)
        poll_ticks(sampler, sample);
}

static void pace(struct sampler *sampler, const struct sample *sample, uint64_t took_ns)
{
    (void)sample;
    if (!sampler_is_starving(sampler, took_ns + SIGNAL_COST_NS, sampler->period))
        return;
    sampler->period *= 4;
    if (sampler->perf.ring)
        draw_period(sampler);
}

static void stop(struct sampler *sampler)
{
    bool was_short = sampler->thread->record.cpu_ns < process.settings.tick_ns;
    short_threads_in_a_row = was_short ? short_threads_in_a_row + 1 : 0;
    if (sampler->cputime.timer >= 0)
        sys(SYS_timer_delete, sampler->cputime.timer);
    perf_close(&sampler->perf);
    perf_close(&sampler->cputime.kernel);
    kernel_log_free(&sampler->kernel_log);
}

/* A child inherits neither timers nor rings. */
static void abandon(struct sampler *sampler)
{
    perf_abandon(&sampler->perf);
}

const struct source cputime_source = {start, poll, pace, stop, abandon, NULL, prepare_to_create};

/* A young thread has too few samples to be held to its total. */
static void read_elapsed(struct sampler *sampler, uint64_t *total)
{
    uint64_t elapsed_ns = monotonic_ns() - sampler->thread->wall.start_ns;
    *total = elapsed_ns < MEASUREMENT_YOUNG_THREAD_NS ? 0 : elapsed_ns;
}

/* The running part of wall time. hpcrun/wall/ adds the rest. */
const struct source realtime_source = {start, poll, pace, stop, abandon, read_elapsed, NULL};
