/* SPDX-License-Identifier: BSD-3-Clause */
/* timeline.h - a thread's samples in order of time, decoded on demand.
 * Without -t there are fewer entries than samples, and each carries the weight of those left out.
 * Holds: an entry's node is that of one of its thread's costs, and follows if that is changed. */
#pragma once

#include "lib/measurement/measurement.h"

struct timeline_entry {
    uint64_t time_ns; /* when it was taken, on the runtime's clock (clock.h) */
    double value;     /* in the metric's unit, and calibrated as the costs are */
    uint32_t node;
    uint16_t cpu;
    uint8_t metric;
    bool in_kernel;
};

struct timeline {
    VEC(struct timeline_entry) entries;
    bool is_thinned;
};

/* Replaces what `out` held, which is all zeros at first. The caller frees its entries. */
void measurement_timeline(struct timeline *out, const struct measurement *measurement,
                          size_t thread);
