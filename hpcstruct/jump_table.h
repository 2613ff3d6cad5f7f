/* SPDX-License-Identifier: BSD-3-Clause */
/* jump_table.h - where an indirect jump goes, worked out from the instructions that feed it. */
#pragma once

#include "hpcstruct/flow.h"

/* Adds the edges of each jump that it can explain. The others are moved to the front of `jumps`,
 * and their number is returned. Needs the flow's predecessors. */
size_t jump_tables_link(struct flow *flow, uint32_t *jumps, size_t jump_count);
