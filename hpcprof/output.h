/* SPDX-License-Identifier: BSD-3-Clause */
/* output.h - moves each thread's costs from frames to line contexts, and writes the database into
 * the staging directory. */
#pragma once

#include "hpcprof/analysis.h"

/* Adds the metrics and threads to the profile, which is otherwise complete. */
int output_write(struct outcome *outcome, struct error *err);
