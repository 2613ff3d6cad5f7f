/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/runtime/measuring.h"

#include "hpcrun/runtime/process.h"

struct measuring measuring;

void measuring_begin(void)
{
    const struct settings *settings = &process.settings;
    /* The window counts from hpcrun's start, for the programs that it leads to as well. */
    uint64_t age_ns = process.identity.start_ns > settings->launch_ns
                          ? process.identity.start_ns - settings->launch_ns
                          : 0;
    uint64_t start_ns = process.start_monotonic_ns - age_ns + settings->start_after_ns;
    measuring.has_window = settings->start_after_ns || settings->duration_ns;
    measuring.window_start_ns = settings->start_after_ns ? start_ns : 0;
    measuring.window_end_ns = settings->duration_ns ? start_ns + settings->duration_ns : UINT64_MAX;
    measuring.started_ns = settings->begin_stopped ? 0 : process.start_monotonic_ns;
}

void measuring_after_fork(void)
{
    measuring.earlier_ns = 0;
    if (measuring.started_ns)
        measuring.started_ns = process.start_monotonic_ns;
}

static uint64_t within_window_ns(uint64_t start_ns, uint64_t end_ns)
{
    start_ns = start_ns > measuring.window_start_ns ? start_ns : measuring.window_start_ns;
    end_ns = end_ns < measuring.window_end_ns ? end_ns : measuring.window_end_ns;
    return end_ns > start_ns ? end_ns - start_ns : 0;
}

bool measuring_start(void)
{
    return atomic_compare_exchange_strong(&measuring.started_ns, &(uint64_t){0}, monotonic_ns());
}

bool measuring_stop(void)
{
    uint64_t started_ns = atomic_exchange(&measuring.started_ns, 0);
    if (started_ns)
        measuring.earlier_ns += within_window_ns(started_ns, monotonic_ns());
    return started_ns;
}

uint64_t measuring_on_ns(uint64_t now_ns)
{
    uint64_t earlier_ns = measuring.earlier_ns, started_ns = measuring.started_ns;
    return earlier_ns + (started_ns ? within_window_ns(started_ns, now_ns) : 0);
}
