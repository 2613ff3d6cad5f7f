/* SPDX-License-Identifier: BSD-3-Clause */
/* clues.h - what a rank's events say about its clock, beside ranks whose clocks are known. */
#pragma once

#include "hpcprof/mpi/clock_map.h"
#include "hpcprof/mpi/meetings.h"

/* Both append to the clues. The meetings are on the common clock, which `partners_clock` leads to.
 */
void clues_from_collective(clock_clues *clues, const struct meetings *meetings,
                           const struct rank *rank, const struct event *event);
void clues_from_message(clock_clues *clues, const struct rank *rank, const struct event *event,
                        const struct rank *partner, const struct clock_map *partners_clock);
