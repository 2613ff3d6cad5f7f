/* SPDX-License-Identifier: BSD-3-Clause */
/* outcome.h - completes the merged profile on every member, and lets the analyses settle. */
#pragma once

#include "hpcprof/analysis.h"

void outcome_init(struct outcome *out, const struct team *team, const struct options *options,
                  const struct inputs *inputs, struct merged *merged, struct profile *profile);

/* COLLECTIVE. The leader has set `line_of_frame`, and its profile lacks only the metrics and
 * threads. */
int outcome_settle(struct outcome *outcome, struct error *err);

static inline struct range outcome_own_threads(const struct outcome *outcome)
{
    return (struct range){outcome->first_thread_of_input[outcome->inputs->own.first],
                          outcome->first_thread_of_input[outcome->inputs->own.end]};
}
