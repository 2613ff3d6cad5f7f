/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/sources/source.h"

#include "hpcrun/runtime/process.h"
#include "hpcrun/runtime/thread.h"

#define MAX_SHARE 5 /* a sample may take a fifth of its interval */
#define SLOW_SAMPLES_TO_BACK_OFF 4

bool sampler_start(struct sampler *sampler, struct thread *thread, uint32_t metric)
{
    static const struct source *const sources[] = {
        [SOURCE_CPUTIME] = &cputime_source,
        [SOURCE_COUNTER] = &counter_source,
        [SOURCE_REALTIME] = &realtime_source,
        [SOURCE_BLOCKTIME] = &blocktime_source,
    };
    const struct event *event = &process.settings.events[metric];
    *sampler = (struct sampler){
        .source = sources[event->source],
        .event = event,
        .thread = thread,
        .metric = metric,
        .period = event->period,
        .perf = PERF_EVENT_NONE,
    };
    return sampler->source->start(sampler);
}

bool sampler_is_starving(struct sampler *sampler, uint64_t took_ns, uint64_t interval_ns)
{
    sampler->slow_samples = took_ns * MAX_SHARE > interval_ns ? sampler->slow_samples + 1 : 0;
    if (sampler->slow_samples < SLOW_SAMPLES_TO_BACK_OFF)
        return false;
    sampler->slow_samples = 0;
    thread_count(sampler->thread, COUNT_BACKOFFS, 1);
    return true;
}
