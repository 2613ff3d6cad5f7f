/* SPDX-License-Identifier: BSD-3-Clause */
/* output.h - moves each thread's costs from frames to line contexts, and writes the database into
 * the staging directory. */
#pragma once

#include "hpcprof/merge.h"

/* Adds the metrics and threads to the profile, which is otherwise complete. */
int output_write(struct profile *profile, const struct merged *merged,
                 const uint32_t *line_of_frame, const struct options *options, struct error *err);
