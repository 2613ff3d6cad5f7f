/* SPDX-License-Identifier: BSD-3-Clause */
/* estimate.h - an event's value, from the readings of its terms. Signal-safe; no system call.
 * A counter that shares the hardware runs for part of the time, and is scaled up to all of it. On a
 * hybrid CPU each of a count's terms runs only on its own kind of core, which is no reason to scale
 * it, so their times are added first. */
#pragma once

#include "hpcrun/settings.h"
#include "hpcrun/sources/ring.h"

/* The terms [first, end) are one count, on each kind of core. */
struct term_run {
    uint32_t first, end;
};

struct term_run estimate_run_of(const struct event *event, uint32_t term);

/* What one event counted by that term is worth: its weight, scaled. */
double estimate_worth(const struct event *event, const struct reading *readings, uint32_t term);

/* The count is never negative. The times are those of the count that ran least. */
struct reading estimate_total(const struct event *event, const struct reading *readings);
