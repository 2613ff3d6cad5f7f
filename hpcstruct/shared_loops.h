/* SPDX-License-Identifier: BSD-3-Clause */
/* shared_loops.h - mends the lines of the loops that GCC makes of an OpenMP `for` or `do`.
 * Their tests have no location, so they take on the line of whatever code comes before them. */
#pragma once

#include "hpcstruct/loop_places.h"

/* For a function that GCC outlined. A mended loop has the line above its body. */
void shared_loops_mend(struct loop_places *places, const struct flow *flow,
                       const struct origins *origins);
