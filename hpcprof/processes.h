/* SPDX-License-Identifier: BSD-3-Clause */
/* processes.h - who took part in the run, how each of them ended, and who is missing. */
#pragma once

#include "hpcprof/analysis.h"

/* Gives each process its quality rows. */
extern const struct analysis processes_analysis;

/* On the leader: fills in the profile's processes and the world size, and warns of missing, killed
 * and cut-short ranks. It is an error if no process could be read. */
int processes_describe(struct profile *profile, const struct inputs *inputs,
                       const struct merged *merged, struct error *err);
