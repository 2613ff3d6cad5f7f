/* SPDX-License-Identifier: BSD-3-Clause */
/* faults.h - turns a thread's log of page faults into its tally of first touches.
 * Signals: safe, with signals blocked, on the runtime's stack. */
#pragma once

#include "hpcrun/memory/state.h"

void faults_start(void);

/* `node` is where a signal has just found that thread, or 0. */
void faults_read(struct thread *thread, uint32_t node);

void faults_write(struct thread *thread);
