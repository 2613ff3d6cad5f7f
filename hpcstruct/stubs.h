/* SPDX-License-Identifier: BSD-3-Clause */
/* stubs.h - the stubs of the procedure linkage tables, named by the relocations of their slots. */
#pragma once

#include "hpcstruct/code_map.h"

/* Appends a part for each. */
void stubs_find(struct parts *out, const struct code_map *map);
