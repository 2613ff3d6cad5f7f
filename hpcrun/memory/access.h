/* SPDX-License-Identifier: BSD-3-Clause */
/* access.h - charges each sample to the data that it was accessing, or to none.
 * These are a part's functions. */
#pragma once

#include "hpcrun/memory/precise.h"
#include "hpcrun/runtime/sample.h"

void access_start(void);
void access_sampled(struct sample *sample, uint32_t metric, uint64_t value);
void access_flush_thread(struct thread *thread);

/* In the thread's handler: one sample, which the caller has charged to the node. */
void access_add(struct thread *thread, uint32_t node, uint32_t metric, uint64_t value,
                const struct data_access *access);
