/* SPDX-License-Identifier: BSD-3-Clause */
/* contexts.h - expands the tree of addresses into the tree of functions, inlined calls, loops and
 * lines. Calls to one function from one line become one context. Siblings are in line order. */
#pragma once

#include "hpcprof/places.h"

/* Fills in the profile's contexts. Returns the line context of each sampled frame; the caller frees
 * it. */
uint32_t *contexts_build(struct profile *profile, const struct merged_tree *merged,
                         const struct places *places);
