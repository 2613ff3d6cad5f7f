/* SPDX-License-Identifier: BSD-3-Clause */
/* output.h - completes the profile, lets the analyses have their turns, and writes the database
 * into the staging directory. */
#pragma once

#include "hpcprof/analysis.h"

void outcome_init(struct outcome *out, const struct team *team, const struct options *options,
                  const struct inputs *inputs, struct merged *merged, struct profile *profile);

/* Both are COLLECTIVE. For the first, the leader has set `line_of_frame`, and its profile lacks
 * only the metrics and threads. */
int output_settle(struct outcome *outcome, struct error *err);
int output_write(struct outcome *outcome, struct error *err);
