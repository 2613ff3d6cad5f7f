/* SPDX-License-Identifier: BSD-3-Clause */
/* blame.h - follows each context's waiting along chains of ranks to its origins, charges mpi_blame
 * there, and adds the rows of mpi_cause. The blame sums to the waiting. */
#pragma once

#include "hpcprof/mpi/causes.h"

void blame_assign(const struct world *world, const delay_list *delays,
                  const struct explanations *explanations);
