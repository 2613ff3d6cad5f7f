/* SPDX-License-Identifier: BSD-3-Clause */
/* part.h - the part that counts MPI calls and records what hpcprof needs to explain their waits. */
#pragma once

#include "hpcrun/runtime/part.h"

extern const struct part mpi_part;
