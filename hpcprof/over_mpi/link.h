/* SPDX-License-Identifier: BSD-3-Clause */
/* link.h - carries a team's messages over MPI, and ends the job if a rank stops answering.
 * Not every launcher does that when a rank dies, and none does for one that is stuck. */
#pragma once

#include "hpcprof/team/team.h"

/* COLLECTIVE, over all of MPI_COMM_WORLD. `jobs` is this rank's share of its node's CPUs. */
struct team link_open(int *argc, char ***argv);

/* COLLECTIVE. From now on, a rank that is silent for this long ends the job. */
void link_watch(const struct team *team, unsigned seconds);

void link_close(void);

/* Such as "Open MPI v4.1.4". The caller frees it. */
char *link_library_name(void);
