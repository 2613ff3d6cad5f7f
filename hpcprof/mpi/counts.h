/* SPDX-License-Identifier: BSD-3-Clause */
/* counts.h - the exact tables: mpi_call, mpi_rank, message and message_size. */
#pragma once

#include "hpcprof/mpi/ranks.h"

void counts_add_tables(struct ranks *ranks, struct outcome *outcome);
