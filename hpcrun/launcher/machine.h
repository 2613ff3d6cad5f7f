/* SPDX-License-Identifier: BSD-3-Clause */
/* machine.h - what this kernel allows and does, which the runtime is told rather than finding out.
 */
#pragma once

#include "hpcrun/settings.h"

int machine_perf_paranoia(void);

/* Samples a second that a thread may ask for without being throttled or starved. */
uint64_t machine_max_sample_rate(void);

void machine_describe(struct settings *settings);
