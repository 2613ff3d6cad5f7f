/* SPDX-License-Identifier: BSD-3-Clause */
/* paths.h - call paths as the source reads: without the OpenMP runtime's frames, and with a
 * worker's frames under the call that opened its region.
 * Signals: safe. */
#pragma once

#include "hpcrun/openmp/part.h"
#include "hpcrun/unwind/unwind.h"

/* Rewrites the path that `job` left in its frames, root included, and returns the new length. */
size_t paths_rewrite(struct thread *thread, struct unwind *job, size_t depth);

/* Inside the guard: the thread's node for a node of another thread. */
uint32_t paths_copy(struct thread *thread, const struct thread *owner, uint32_t node);

static inline enum placeholder wait_placeholder(enum wait_kind kind)
{
    return kind == WAIT_TASKS ? PLACEHOLDER_OMP_TASK_WAIT : PLACEHOLDER_OMP_BARRIER;
}
