/* SPDX-License-Identifier: BSD-3-Clause */
/* blame.h - follows each context's waiting along chains of ranks to its origins, and adds the rows
 * of mpi_cause. Contexts are shared out among the workers. The blame sums to the waiting. */
#pragma once

#include "hpcprof/mpi/verdicts.h"

/* COLLECTIVE. `ns_of_verdict` is all zeros, and gets what comes to rest on each. The profile holds
 * the reasons' names. */
int blame_follow(uint64_t *ns_of_verdict, struct ranks *ranks, struct waits *waits,
                 const struct verdicts *verdicts, struct error *err);

/* Charges the lines that a rank is blamed for. */
void blame_charge(struct emission *emission, uint32_t metric, struct verdicts *verdicts,
                  const uint64_t *ns_of_verdict);
