/* SPDX-License-Identifier: BSD-3-Clause */
/* An event that perf counts, as a weighted sum of terms. Each sample is worth what its term gained
 * since the last, so nothing is lost when signals merge or the period changes.
 *
 *   a term that is added       signals, and is charged where it overflowed
 *   one that is subtracted     is silent, and is read at those samples; none is charged below 0
 *   one in the kernel          is silent, and is charged through kernel.h */
#include "hpcrun/runtime/flush.h"
#include "hpcrun/runtime/part.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/runtime/sample.h"
#include "hpcrun/sources/estimate.h"

/* One instruction, or the handler itself, can cause a few overflows before the signal arrives. */
#define MAX_PROMPT_OVERFLOWS 8

/* Over all the process's threads. */
static struct health {
    _Atomic uint64_t enabled_ns, running_ns, lost, throttles, threads_refused;
} health[MAX_EVENTS];

static const struct table_spec *health_table;

static struct perf_event *perf_of(const struct sampler *sampler)
{
    return &sampler->thread->counters.perf[sampler->event->first_counter];
}

static struct reading *readings_of(const struct sampler *sampler)
{
    return &sampler->thread->counters.readings[sampler->event->first_counter];
}

static bool open_term(struct sampler *sampler, uint32_t index)
{
    const struct term *term = &sampler->event->terms[index];
    struct perf_event *perf = &perf_of(sampler)[index];
    struct perf_event_attr attr = event_attr(sampler->event, term, sampler->period);
    struct term_run run = estimate_run_of(sampler->event, index);
    bool is_read_by_others = term->weight < 0 || run.end - run.first > 1;
    enum perf_flags flags = is_read_by_others ? PERF_NEEDS_FD : PERF_KEEP_FD;
    if (term->weight < 0)
        return perf_open(perf, &attr, 0, flags);
    if (term->in_kernel)
        return kernel_open(perf, attr, flags);
    return perf_open(perf, &attr, 1, PERF_SIGNALS | flags);
}

static void stop(struct sampler *sampler)
{
    for (uint32_t i = 0; i < sampler->event->term_count; i++)
        perf_close(&perf_of(sampler)[i]);
    kernel_log_free(&sampler->kernel_log);
}

static void abandon(struct sampler *sampler)
{
    for (uint32_t i = 0; i < sampler->event->term_count; i++)
        perf_abandon(&perf_of(sampler)[i]);
}

static bool start(struct sampler *sampler)
{
    bool opened = true;
    sampler->counter = (struct counter_state){0};
    for (uint32_t i = 0; i < sampler->event->term_count; i++) {
        perf_of(sampler)[i] = PERF_EVENT_NONE;
        readings_of(sampler)[i] = (struct reading){0};
        opened = opened && open_term(sampler, i);
    }
    if (!opened) { /* some of a sum's terms would give a wrong number */
        stop(sampler);
        health[sampler->metric].threads_refused++;
    }
    return opened;
}

/* Returns what the term has gained, in the event's unit. */
static double advance(struct sampler *sampler, uint32_t index, struct reading now)
{
    struct reading *readings = readings_of(sampler);
    if (now.count < readings[index].count)
        return 0;
    uint64_t gained = now.count - readings[index].count;
    readings[index] = now;
    struct term_run run = estimate_run_of(sampler->event, index);
    for (uint32_t i = run.first; i < run.end; i++)
        if (i != index && perf_read(&perf_of(sampler)[i], &now))
            readings[i].running_ns = now.running_ns;
    return (double)gained * estimate_worth(sampler->event, readings, index);
}

/* The whole number to charge for a gain, after what has to be subtracted. */
static uint64_t settle(struct sampler *sampler, double gain)
{
    double *credit = &sampler->counter.credit;
    struct reading now;
    *credit += gain;
    for (uint32_t i = 0; i < sampler->event->term_count; i++)
        if (sampler->event->terms[i].weight < 0 && perf_read(&perf_of(sampler)[i], &now))
            *credit += advance(sampler, i, now);
    uint64_t value = *credit > 0 ? (uint64_t)*credit : 0;
    *credit -= (double)value;
    return value;
}

static void note_losses(const struct sampler *sampler, uint64_t lost, uint64_t throttles)
{
    if (lost || throttles) {
        health[sampler->metric].lost += lost;
        health[sampler->metric].throttles += throttles;
    }
}

/* With no ring, only the signal says which counter overflowed. If it merged with another, the next
 * sample takes the count. */
static bool take_news(struct perf_event *perf, const siginfo_t *info, struct perf_news *out)
{
    if (perf_has_news(perf)) {
        *out = perf_drain(perf);
        return true;
    }
    if (perf->ring || info->si_code == SI_TIMER || info->si_fd != perf->fd)
        return false;
    *out = (struct perf_news){.overflows = 1};
    return perf_read(perf, &out->last.reading);
}

static void poll_user(struct sampler *sampler, uint32_t index, struct sample *sample)
{
    struct perf_news news;
    if (!take_news(&perf_of(sampler)[index], sample->info, &news))
        return;
    note_losses(sampler, news.lost, news.throttles);
    uint64_t value = settle(sampler, advance(sampler, index, news.last.reading));
    if (!value)
        return;
    sampler->counter.fired = true;
    if (news.overflows > MAX_PROMPT_OVERFLOWS) {
        sample_charge_backlog(sample, sampler->metric, value - value / news.overflows);
        value /= news.overflows;
    }
    sample->record = &news.last;
    sample_charge(sample, sampler->metric, value);
    sample->record = NULL;
}

static void poll_kernel(struct sampler *sampler, uint32_t index, struct sample *sample)
{
    struct perf_event *perf = &perf_of(sampler)[index];
    if (!perf->ring || sample->thread->busy)
        return;
    bool was_filling = perf->ring->data_head - perf->ring->data_tail > perf->ring->data_size / 2;
    for (struct perf_record record; ring_peek(perf->ring, perf->format, &record);) {
        note_losses(sampler, record.lost, record.header.type == PERF_RECORD_THROTTLE);
        /* One long call can fill the ring. What it could not record is that call's too. */
        if (was_filling && perf->ring->data_tail + record.header.size == perf->ring->data_head)
            perf_read(perf, &record.reading);
        if (record.header.type == PERF_RECORD_SAMPLE)
            kernel_log_add(sampler, perf, &record,
                           settle(sampler, advance(sampler, index, record.reading)));
        ring_skip(perf->ring, &record);
    }
    kernel_charge_logged(sampler, sample);
}

static void poll(struct sampler *sampler, struct sample *sample)
{
    for (uint32_t i = 0; i < sampler->event->term_count; i++) {
        const struct term *term = &sampler->event->terms[i];
        if (term->weight > 0)
            (term->in_kernel ? poll_kernel : poll_user)(sampler, i, sample);
    }
}

/* With a rate, the kernel chooses the period, and keeps to the rate. */
static void pace(struct sampler *sampler, const struct sample *sample, uint64_t took_ns)
{
    if (!sampler->counter.fired || !sampler->period)
        return;
    uint64_t interval_ns = sample->start_ns - sampler->counter.last_sample_ns;
    sampler->counter.last_sample_ns = sample->start_ns;
    sampler->counter.fired = false;
    if (!sampler_is_starving(sampler, took_ns + SIGNAL_COST_NS, interval_ns))
        return;
    const struct event *event = sampler->event;
    uint64_t longer = 2 * sampler->period + 1;
    for (uint32_t i = 0; i < event->term_count; i++)
        if (event->terms[i].weight > 0 &&
            perf_set_period(&perf_of(sampler)[i], term_period(&event->terms[i], longer)))
            sampler->period = longer;
}

static void read_total(struct sampler *sampler, uint64_t *total)
{
    struct reading readings[MAX_TERMS];
    for (uint32_t i = 0; i < sampler->event->term_count; i++) {
        const struct perf_event *perf = &perf_of(sampler)[i];
        if (perf_read(perf, &readings[i]))
            continue;
        readings[i] = readings_of(sampler)[i];
        if (perf->fd >= 0 && !perf->ring && !sampler->counter.was_closed) {
            sampler->counter.was_closed = true;
            health[sampler->metric].threads_refused++;
        }
    }
    struct reading now = estimate_total(sampler->event, readings);
    struct reading *reported = &sampler->counter.reported;
    health[sampler->metric].enabled_ns += now.enabled_ns - reported->enabled_ns;
    health[sampler->metric].running_ns += now.running_ns - reported->running_ns;
    *reported = now;
    *total = now.count;
}

const struct source counter_source = {start, poll, pace, stop, abandon, read_total, NULL};

static bool start_part(void)
{
    for (uint32_t i = 0; i < process.settings.event_count && !health_table; i++)
        if (process.settings.events[i].source == SOURCE_COUNTER)
            health_table = rows_declare(EVENT_TABLE, EVENT_COLUMNS);
    return health_table;
}

static void forget_parent(void)
{
    __builtin_memset(health, 0, sizeof health);
}

static const char *mode_of(const struct event *event)
{
    bool user = false, kernel = false;
    for (uint32_t i = 0; i < event->term_count; i++)
        *(event->terms[i].in_kernel ? &kernel : &user) = true;
    return !kernel ? "user" : user ? "user and kernel" : "kernel";
}

static void write_health(bool is_last)
{
    (void)is_last;
    for (uint32_t i = 0; i < process.settings.event_count; i++) {
        const struct event *event = &process.settings.events[i];
        const struct health *sums = &health[i];
        if (event->source == SOURCE_COUNTER)
            flush_write_row(health_table, 0,
                            (uint64_t[]){(uint64_t)event->name, (uint64_t)mode_of(event),
                                         sums->enabled_ns, sums->running_ns, event->misses_cores,
                                         sums->lost, sums->throttles, sums->threads_refused});
    }
}

const struct part counter_part = {
    .start = start_part, .after_fork = forget_parent, .flush_process = write_health};
