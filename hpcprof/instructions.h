/* SPDX-License-Identifier: BSD-3-Clause */
/* instructions.h - the instructions of the hottest functions, with their samples, so that a viewer
 * can show code that has no source without having its binary. */
#pragma once

#include "hpcprof/binaries.h"

/* Fills in the table `instruction`. The contexts must be built. */
void instructions_describe(struct profile *profile, const struct merged_tree *merged,
                           const struct binaries *binaries, const uint32_t *line_of_frame,
                           const struct options *options);
