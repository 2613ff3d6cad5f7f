/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/sources/estimate.h"

struct term_run estimate_run_of(const struct event *event, uint32_t term)
{
    struct term_run run = {term, term + 1};
    while (event->terms[run.first].continues)
        run.first--;
    while (run.end < event->term_count && event->terms[run.end].continues)
        run.end++;
    return run;
}

static struct reading times_of(const struct event *event, const struct reading *readings,
                               uint32_t term)
{
    struct term_run run = estimate_run_of(event, term);
    struct reading times = {0};
    for (uint32_t i = run.first; i < run.end; i++) {
        times.running_ns += readings[i].running_ns;
        if (readings[i].enabled_ns > times.enabled_ns)
            times.enabled_ns = readings[i].enabled_ns;
    }
    if (times.running_ns > times.enabled_ns)
        times.running_ns = times.enabled_ns;
    return times;
}

double estimate_worth(const struct event *event, const struct reading *readings, uint32_t term)
{
    struct reading times = times_of(event, readings, term);
    double weight = event->terms[term].weight;
    /* What a core of one kind counts says nothing about the time spent on another. */
    if (!times.running_ns || event->misses_cores)
        return weight;
    return weight * ((double)times.enabled_ns / (double)times.running_ns);
}

struct reading estimate_total(const struct event *event, const struct reading *readings)
{
    struct reading total = times_of(event, readings, 0);
    double sum = 0;
    for (uint32_t i = 0; i < event->term_count; i++) {
        sum += (double)readings[i].count * estimate_worth(event, readings, i);
        struct reading times = times_of(event, readings, i);
        if (times.enabled_ns - times.running_ns > total.enabled_ns - total.running_ns)
            total = times;
    }
    total.count = sum > 0 ? (uint64_t)(sum + 0.5) : 0;
    return total;
}
