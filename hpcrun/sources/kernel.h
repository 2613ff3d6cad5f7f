/* SPDX-License-Identifier: BSD-3-Clause */
/* kernel.h - puts the kernel's frames under the call that entered it.
 * Signals: safe.
 *
 * An event that samples the kernel must not signal, as that would interrupt the system call. So it
 * only fills its ring, and by the time of a later signal the program's stack has usually moved on.
 * Each record therefore holds the entry: the program's registers and the top of its stack. Records
 * wait in a log until a signal, as a rule the tick's, finds the thread returning to the same one.
 */
#pragma once

#include "hpcrun/sources/perf.h"

struct kernel_log;
struct sample;
struct sampler;

/* Opens a silent event that samples the kernel alone. */
bool kernel_open(struct perf_event *out, struct perf_event_attr attr, enum perf_flags flags);

/* Outside the guard. A value that is pushed out of the log is charged to a partial path. */
void kernel_log_add(struct sampler *sampler, const struct perf_event *perf,
                    const struct perf_record *record, uint64_t value);
void kernel_log_free(struct kernel_log **log);

/* For a counter: charges the values that were logged for the sample's entry. */
void kernel_charge_logged(struct sampler *sampler, struct sample *sample);

/* For a clock, whose ticks say how much time and from which call: charges `value` under one of the
 * kernel stacks that were logged for the sample's entry, or else to the call itself. */
void kernel_charge_like_logged(struct sampler *sampler, struct sample *sample, uint64_t value);
