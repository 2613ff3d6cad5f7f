/* SPDX-License-Identifier: BSD-3-Clause */
/* frames.h - finds a process's nodes among the merged tree's frames, and adds those that are new.
 * Threads: processes have most of their paths in common, so workers look for them side by side, and
 * take turns only to add the rest. */
#pragma once

#include "hpcprof/tree.h"

/* For tree_add. Fills in `numbers->frames`; `numbers->modules` is set. */
void frames_add(struct merged_tree *tree, const struct tree_part *part,
                const struct renumbering *numbers);
