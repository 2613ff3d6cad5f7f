/* SPDX-License-Identifier: BSD-3-Clause */
/* records.h - turns a process's MPI tables into its rank's summary, events, samples and sites. */
#pragma once

#include "hpcprof/mpi/ranks.h"

/* On a worker. The three arrays go on the ranks' shelf, one after another. The sites go in the
 * notes too, as they are needed after the shelf is gone. */
int records_collect(struct ranks *ranks, const struct merged_input *input, struct error *err);
