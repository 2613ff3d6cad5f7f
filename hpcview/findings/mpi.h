/* SPDX-License-Identifier: BSD-3-Clause */
/* mpi.h - findings about MPI: one for each cause of much waiting, and one for much transfer. */
#pragma once

#include "hpcview/findings/findings.h"

void find_mpi_faults(findings *list, const struct profile *profile);
