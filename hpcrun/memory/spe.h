/* SPDX-License-Identifier: BSD-3-Clause */
/* spe.h - loads sampled by Arm's Statistical Profiling Extension, which writes them to a trace
 * buffer and raises no signal. The buffer is read at the thread's other samples.
 * These are a part's functions, and do nothing unless the launcher found the PMU. */
#pragma once

#include "hpcrun/runtime/sample.h"

void spe_start(void);
void spe_thread_start(struct thread *thread);
void spe_thread_end(struct thread *thread);
void spe_poll(struct sample *sample);
