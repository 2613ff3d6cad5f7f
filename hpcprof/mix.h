/* SPDX-License-Identifier: BSD-3-Clause */
/* mix.h - counts the vector, scalar and memory instructions in the body of each hot loop.
 * A compiler makes several copies of a loop, such as a vector one and its scalar remainder, which
 * are one loop in the profile. The copy with the most samples stands for it. */
#pragma once

#include "hpcprof/binaries.h"

/* Fills in the table `loop_mix`. The contexts must be built. */
void mix_describe(struct profile *profile, const struct merged_tree *merged,
                  const struct binaries *binaries, const uint32_t *line_of_frame,
                  const struct options *options);
