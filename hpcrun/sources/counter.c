/* SPDX-License-Identifier: BSD-3-Clause */
/* A perf counter. Each sample is worth what the counter gained since the last, so nothing is lost
 * when signals merge or the period changes. */
#include "hpcrun/runtime/sample.h"

static bool start(struct sampler *sampler)
{
    return perf_open(&sampler->perf, sampler->event, sampler->period, true);
}

static void poll(struct sampler *sampler, struct sample *sample)
{
    if (!perf_has_news(&sampler->perf))
        return;
    struct perf_news news = perf_drain(&sampler->perf);
    if (news.count <= sampler->counter.charged)
        return;
    uint64_t gained = news.count - sampler->counter.charged;
    uint64_t last = gained / (news.overflows ? news.overflows : 1);
    sampler->counter.charged = news.count;
    sampler->counter.fired = true;
    /* One instruction, or the handler itself, can cause a few overflows before the signal arrives.
     */
    if (news.overflows > 8)
        sample_charge_backlog(sample, sampler->metric, gained - last);
    sample_charge(sample, sampler->metric, news.overflows > 8 ? last : gained);
}

/* With a rate, the kernel chooses the period, and keeps to the rate. */
static void pace(struct sampler *sampler, const struct sample *sample, uint64_t took_ns)
{
    if (!sampler->counter.fired || !sampler->period)
        return;
    uint64_t interval_ns = sample->start_ns - sampler->counter.last_sample_ns;
    sampler->counter.last_sample_ns = sample->start_ns;
    sampler->counter.fired = false;
    if (sampler_is_starving(sampler, took_ns + SIGNAL_COST_NS, interval_ns) &&
        perf_set_period(&sampler->perf, 2 * sampler->period + 1))
        sampler->period = 2 * sampler->period + 1;
}

static void stop(struct sampler *sampler)
{
    perf_close(&sampler->perf);
}

static void abandon(struct sampler *sampler)
{
    perf_abandon(&sampler->perf);
}

static void read_total(struct sampler *sampler, uint64_t *total)
{
    perf_read(&sampler->perf, total);
}

const struct source counter_source = {start, poll, pace, stop, abandon, read_total};
