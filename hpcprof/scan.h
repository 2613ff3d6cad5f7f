/* SPDX-License-Identifier: BSD-3-Clause */
/* scan.h - the leader finds the runs among the files, and the whole team reads their first records
 * for it. */
#pragma once

#include "hpcprof/team/team.h"
#include "lib/measurement/runs.h"

/* For the leader, until scan_end. */
struct run_scanner scan_with_team(const struct team *team);

/* COLLECTIVE. The others help with the leader's scans here, until it calls this too. */
void scan_end(const struct team *team);

/* COLLECTIVE. Gives the others the leader's runs. */
void scan_share_runs(struct run_list *list, const struct team *team);
