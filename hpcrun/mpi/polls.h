/* SPDX-License-Identifier: BSD-3-Clause */
/* polls.h - a run of tests or probes that fail, and the one that ends it, count as one wait.
 * The time between two of them is part of it only if the program did no work there. */
#pragma once

#include "hpcrun/mpi/call.h"

/* Returns when the call is taken to have begun: at its entry, or as the previous one ended. */
int64_t polls_extend(struct mpi_thread *self, int64_t entry, int64_t exit);

static inline void polls_end(struct mpi_thread *self)
{
    self->polls.count = 0;
}
