/* SPDX-License-Identifier: BSD-3-Clause */
/* die_names.h - the name of a function that DWARF describes, the same inlined or not. */
#pragma once

#include "hpcstruct/die_tree.h"

/* NULL if it has none. */
const char *die_linkage_name(Dwarf_Die *die);

/* Bare and qualified; NULL if it has none. The caller frees it. */
char *die_function_name(struct die_tree *tree, Dwarf_Die *die);

/* The name of an out-of-line function. `symbol` may be NULL. */
char *die_symbol_name(struct die_tree *tree, Dwarf_Die *die, const char *symbol);
