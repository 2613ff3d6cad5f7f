/* SPDX-License-Identifier: BSD-3-Clause */
/* job.h - measurements in, database out. docs/internals/hpcprof.md explains the steps. */
#pragma once

#include "hpcprof/options.h"
#include "hpcprof/team/team.h"

#define EXIT_ERROR 2

/* COLLECTIVE. Call it once. It says what there is to say, and returns the exit status. */
int job_run(const struct team *team, const struct options *options);
