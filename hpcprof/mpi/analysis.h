/* SPDX-License-Identifier: BSD-3-Clause */
/* analysis.h - counts, waits and blame for MPI. docs/internals/mpi.md explains the method. */
#pragma once

#include "hpcprof/analysis.h"

/* It corrects the processes' clocks as it settles. */
extern const struct analysis mpi_analysis;
