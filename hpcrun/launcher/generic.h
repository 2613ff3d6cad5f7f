/* SPDX-License-Identifier: BSD-3-Clause */
/* generic.h - the events that need no library: clocks, perf's generic names, and raw codes. */
#pragma once

#include "hpcrun/launcher/catalog.h"

/* False if the name is none of them. Takes any letter case, and libpfm4's spellings. */
bool generic_translate(struct translation *out, const char *name);

void generic_list(event_visitor *visit, void *state);
