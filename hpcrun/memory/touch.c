/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/memory/touch.h"

#include "hpcrun/memory/faults.h"
#include "hpcrun/memory/pages.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/runtime/sample.h"

#define LOG_BYTES 32768
/* Faults between signals. They are few while the code that faults is changing, and are primes, so
 * that the signals do not keep in step with a loop over several arrays. */
enum {
    EVERY_FAULT = 1,
    SHORT_PERIOD = 7,
    USUAL_PERIOD = 61,
    LONG_PERIOD = 661,
};
/* A block this large may be one huge page, whose one fault needs a call path. */
#define HUGE_SIZE (2 << 20)
#define CLOSELY_WATCHED_BLOCKS 4
/* Asking the kernel which pages are resident is worth it between these sizes. */
#define MIN_SURVEYED_SIZE (256ull << 10)
#define MAX_SURVEYED_SIZE (1ull << 40)
#define IDLE_SURVEY_BYTES (1ull << 30)
#define NOTABLE_UNSEEN_SHARE 8

static bool is_on;
static _Atomic uint32_t ring_watchers; /* threads that are looking at rings without their locks */
static uint64_t page_size_field = RING_SAMPLE_PAGE_SIZE;

void touch_start(void)
{
    is_on = process.settings.memory.first_touch;
    faults_start();
}

static bool open_log(struct perf_event *out, uint64_t more_fields)
{
    struct perf_event_attr attr = first_touch_attr();
    attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU | more_fields;
    unsigned pages = LOG_BYTES / process.settings.page_size ?: 1;
    /* A ring half full would otherwise interrupt the CPU, to wake a reader that does not exist. */
    attr.watermark = 1;
    attr.wakeup_watermark = pages * process.settings.page_size;
    return perf_open(out, &attr, pages, 0);
}

/* A new event, since changing the old one would mean holding a descriptor in every thread. */
static void set_period(struct touch_state *state, uint64_t period)
{
    struct perf_event_attr attr = first_touch_attr();
    attr.sample_period = period;
    struct perf_event fresh;
    if (period == state->period || !state->faults.ring ||
        !perf_open(&fresh, &attr, 1, PERF_SIGNALS))
        return;
    perf_close(&state->prompter);
    state->prompter = fresh;
    state->period = period;
}

void touch_thread_start(struct thread *thread)
{
    struct touch_state *state = &thread->memory->touch;
    cct_clear(&state->tally);
    memset(state->callers, 0, sizeof state->callers);
    state->allocating = 0;
    state->period = 0;
    state->faults = state->prompter = PERF_EVENT_NONE;
    if (!is_on)
        return;
    /* Linux has given the page's size since 5.11. */
    if (!open_log(&state->faults, page_size_field) && open_log(&state->faults, 0))
        page_size_field = 0;
    set_period(state, EVERY_FAULT);
    if (!state->period)
        thread_count(thread, COUNT_THREADS_UNMEASURED, 1);
}

void touch_thread_end(struct thread *thread)
{
    struct touch_state *state = &thread->memory->touch;
    perf_close(&state->prompter);
    faults_read(thread, 0);
    if (!lock_wait(&state->lock, LOCK_PATIENCE_NS))
        return;
    struct perf_event log = state->faults;
    __atomic_store_n(&state->faults.ring, NULL, __ATOMIC_SEQ_CST);
    lock_release(&state->lock);
    int waits_left = 1000;
    for (; waits_left && ring_watchers; waits_left--)
        sys_sleep_ns(100 * NS_PER_US);
    if (waits_left)
        perf_close(&log);
}

void touch_after_fork(void)
{
    ring_watchers = 0;
    for (struct thread *thread = thread_list; thread; thread = thread->next) {
        if (!thread->memory)
            continue;
        struct touch_state *state = &thread->memory->touch;
        perf_abandon(&state->prompter);
        perf_abandon(&state->faults);
        lock_release(&state->lock);
    }
}

static uint64_t next_period(struct touch_state *state)
{
    if (!state->saw_page) /* the faults were our own */
        return state->period;
    if (state->saw_huge_page)
        return EVERY_FAULT;
    if (state->period == EVERY_FAULT)
        return SHORT_PERIOD;
    /* Each change costs as much as a few signals. */
    state->calm_signals = state->saw_new_code ? 0 : state->calm_signals + 1;
    return state->period == SHORT_PERIOD || state->calm_signals < 3 ? USUAL_PERIOD : LONG_PERIOD;
}

void touch_poll(struct sample *sample)
{
    struct thread *thread = sample->thread;
    struct touch_state *state = &thread->memory->touch;
    if (!perf_has_news(&state->faults))
        return;
    if (perf_has_news(&state->prompter))
        perf_drain(&state->prompter);
    state->saw_page = state->saw_huge_page = state->saw_new_code = false;
    if (!thread->busy)
        sample_locate(sample);
    faults_read(thread, sample->node);
    set_period(state, next_period(state));
}

void touch_flush_thread(struct thread *thread)
{
    faults_read(thread, 0);
    faults_write(thread);
}

static void read_own_log(void *thread)
{
    faults_read(thread, 0);
}

/* A child that skipped the fork handlers has our state, but not the rings that it points to. A
 * thread that is not measured has no stack of ours, and its own may be too small to read them. */
static bool has_rings(void)
{
    return is_on && thread_self && process_is_measured();
}

static void catch_up(struct thread *thread)
{
    if (has_rings() && perf_has_news(&thread->memory->touch.faults))
        thread_run_aside(read_own_log, thread);
}

void touch_before_allocation(struct thread *thread, struct origin *origin, size_t size)
{
    catch_up(thread);
    thread->memory->touch.allocating = origin->id;
    /* The callers that were found for an origin's first blocks serve its later ones. */
    uint64_t period = size >= HUGE_SIZE ? EVERY_FAULT : USUAL_PERIOD;
    if (origin->calls < CLOSELY_WATCHED_BLOCKS && period < thread->memory->touch.period)
        thread->memory->touch.wanted_period = period;
}

static void shorten_period(void *argument)
{
    struct touch_state *state = argument;
    set_period(state, state->wanted_period);
}

void touch_after_allocation(struct thread *thread)
{
    struct touch_state *state = &thread->memory->touch;
    catch_up(thread);
    state->allocating = 0;
    if (state->wanted_period && has_rings())
        thread_run_aside(shorten_period, state);
    state->wanted_period = 0;
}

static void note_resident(void *argument)
{
    struct range *range = argument;
    range->known_pages += pages_resident(range, true);
}

/* A survey takes time in proportion to the whole range, so a block that grows by many small steps,
 * or a mapping that goes piece by piece, would take quadratic time. An origin whose surveys find
 * little gets ever fewer. */
static bool is_worth_survey(const struct origin *origin, uint64_t size)
{
    uint32_t idle = origin->idle_ranges;
    return size >= MIN_SURVEYED_SIZE && size <= MAX_SURVEYED_SIZE && origin->kind <= DATA_MAPPING &&
           (idle < IDLE_SURVEY_BYTES / size || !(idle & (idle - 1)));
}

bool touch_begin_range(uint64_t start, uint64_t size, const struct origin *origin, bool is_fresh)
{
    struct range *range = ranges_add(start, size, origin->id);
    if (!range || !is_on || !thread_self)
        return range;
    range->counts_unseen = is_worth_survey(origin, size);
    if (range->counts_unseen && !is_fresh)
        thread_run_aside(note_resident, range);
    return true;
}

/* What is resident and was never seen to fault was filled by the kernel, or its record was lost. */
static void count_unseen(struct range *range)
{
    uint64_t resident = range->counts_unseen ? pages_resident(range, false) : 0;
    uint64_t known = range->known_pages;
    if (resident <= known)
        return;
    struct origin *origin = origin_by_id(range->origin);
    origin->unseen_pages += resident - known;
    range->known_pages = resident;
    if (resident - known >= resident / NOTABLE_UNSEEN_SHARE)
        origin->idle_ranges = 0;
}

void touch_count_unseen(void)
{
    if (is_on)
        ranges_visit(count_unseen);
}

static bool has_unread_faults(const struct thread *thread)
{
    const struct touch_state *state = thread->memory ? &thread->memory->touch : NULL;
    const struct perf_event_mmap_page *ring =
        state ? __atomic_load_n(&state->faults.ring, __ATOMIC_SEQ_CST) : NULL;
    return ring && (ring_has_news(ring) || state->lock.held);
}

static struct thread *next_with_unread_faults(struct thread *thread)
{
    ring_watchers++;
    while (thread && !has_unread_faults(thread))
        thread = thread->next;
    ring_watchers--;
    return thread;
}

static void settle(void *range)
{
    for (struct thread *at = thread_list; (at = next_with_unread_faults(at)); at = at->next)
        faults_read(at, 0);
    count_unseen(range);
}

void touch_end_range(struct range *range)
{
    if (range->size >= MIN_SURVEYED_SIZE)
        origin_by_id(range->origin)->idle_ranges++;
    if (has_rings() && (range->counts_unseen || next_with_unread_faults(thread_list)))
        thread_run_aside(settle, range);
    if (range->known_pages)
        pages_forget(range);
    ranges_remove(range);
}
