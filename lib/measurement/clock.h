/* SPDX-License-Identifier: BSD-3-Clause */
/* clock.h - the one clock that every time is on.
 * In the runtime and in all its tables, a time is monotonic_ns(): the node's CLOCK_MONOTONIC.
 * In the database, a time is nanoseconds since the Unix epoch. Each process read both clocks as it
 * started, which lines up nodes as well as their wall clocks agree. An analysis that knows better
 * sets the process's offset and drift, before those that store times have their turn. */
#pragma once

#include "lib/measurement/measurement.h"

struct process_clock {
    uint64_t start_monotonic_ns, start_ns; /* one moment, on each of the node's two clocks */
    int64_t offset_ns;                     /* to add at that moment */
    double drift;                          /* to add for each nanosecond after it */
};

static inline struct process_clock clock_of_process(const struct measurement_identity *identity)
{
    return (struct process_clock){identity->start_monotonic_ns, identity->start_ns, 0, 0};
}

/* From the runtime's clock to the database's. */
static inline uint64_t clock_convert(const struct process_clock *clock, uint64_t time_ns)
{
    int64_t age_ns = (int64_t)(time_ns - clock->start_monotonic_ns);
    int64_t correction_ns = clock->offset_ns + (int64_t)(clock->drift * (double)age_ns);
    return clock->start_ns + (uint64_t)age_ns + (uint64_t)correction_ns;
}
