/* SPDX-License-Identifier: BSD-3-Clause */
/* gaps.h - functions in the code that neither a sized symbol nor an unwind table covers:
 * hand-written assembly, and stripped code built without unwind tables. */
#pragma once

#include "hpcstruct/code_map.h"

/* Appends those that hold one of the sorted addresses; NULL means all. */
void gaps_find_functions(struct parts *out, const struct code_map *map, const uint64_t *addrs,
                         size_t addr_count);
