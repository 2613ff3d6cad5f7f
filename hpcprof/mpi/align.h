/* SPDX-License-Identifier: BSD-3-Clause */
/* align.h - puts the ranks on the clock of the first, from their own events.
 * The leader fits each host in turn to those before it, or each rank of a host whose ranks differ.
 * The timeline's clocks are corrected too. */
#pragma once

#include "hpcprof/mpi/ranks.h"

typedef VEC(struct clock_map *) clock_list;

/* COLLECTIVE. The ranks point to the clocks. Free them in any case. */
int align_ranks(clock_list *out, struct ranks *ranks, struct error *err);
void clock_list_free(clock_list *clocks);
