/* SPDX-License-Identifier: BSD-3-Clause */
/* polls.h - a run of tests or probes that fail, and the one that ends it, count as one wait.
 * The time between two of them is part of it only if the program did no work there.
 *
 * Two readings of the clock cost more than a test does. So once tests follow each other tightly,
 * they go in bursts that are only counted. A burst that takes too long hides either work or a slow
 * call. A sample ends the burst and says which. What is too short to be sampled is guessed, and
 * bursts are suspended so that guesses stay a small share of the time.
 *
 * A loop can do a little work for each test and still be tight. Samples of time show that too:
 * where many of a site's find the program's own code, that share of its loop is work.
 * Signals: the handler calls polls_note_sample, and nothing else here. */
#pragma once

#include "hpcrun/mpi/call.h"

/* Returns when the call is taken to have begun: at its entry, or as the previous one ended. */
int64_t polls_extend(struct mpi_thread *self, struct tally *site, int64_t entry, int64_t exit);

/* Books the burst, which was over by `now`, and returns when it is taken to have ended. */
int64_t polls_end_burst(struct mpi_thread *self, int64_t now);

void polls_note_sample(struct mpi_thread *self, const struct sample *sample, bool is_of_time);

static inline bool polls_in_burst(const struct mpi_thread *self)
{
    return self->burst.untimed < self->burst.length && self->burst.sampled == SAMPLED_NOWHERE;
}

static inline void polls_count_untimed(struct mpi_thread *self, struct tally *site)
{
    OWNER_ADD(&site->count, 1);
    self->burst.untimed++;
    self->burst.site = site;
}

static inline void polls_end(struct mpi_thread *self)
{
    self->polls.count = 0;
    self->burst.length = 0;
}
