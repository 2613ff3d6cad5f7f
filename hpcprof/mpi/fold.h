/* SPDX-License-Identifier: BSD-3-Clause */
/* fold.h - makes all that happens inside an MPI call one frame, that of the C function. The
 * program's own callbacks stay, under it. Nodes keep their numbers. */
#pragma once

#include "lib/measurement/measurement.h"

void fold_mpi_internals(struct measurement *file);
