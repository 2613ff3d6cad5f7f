/* SPDX-License-Identifier: BSD-3-Clause */
/* processes.h - who took part in the run, how each of them ended, and who is missing. */
#pragma once

#include "hpcprof/merge.h"

/* Fills in the profile's processes, their quality rows and the world size, and warns of missing,
 * killed and cut-short ranks. It is an error if no process could be read. */
int processes_describe(struct profile *profile, const struct inputs *inputs,
                       const struct merged *merged, struct error *err);
