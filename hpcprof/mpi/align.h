/* SPDX-License-Identifier: BSD-3-Clause */
/* align.h - puts the ranks on the clock of the first, from their own events.
 * Each rank in turn is fitted to those before it, so one pass also finds every collective's last
 * arrival. The timeline's clocks are corrected too. */
#pragma once

#include "hpcprof/mpi/meetings.h"

struct alignment {
    struct meetings meetings;
    VEC(struct clock_map *) clocks; /* the ranks point to these */
};

void align_ranks(struct alignment *out, const struct world *world);
void alignment_free(struct alignment *alignment);
