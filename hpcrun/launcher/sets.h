/* SPDX-License-Identifier: BSD-3-Clause */
/* sets.h - ready-made sets of events, for those who do not know their CPU's.
 * lib/database/derived.c has the ratios that reports make of them. */
#pragma once

#include "hpcrun/launcher/catalog.h"

struct event_set;

/* NULL if no set has this name. */
const struct event_set *sets_find(const char *name);

/* The events that exist here, separated by spaces; empty if none do. The caller frees it. */
char *sets_choose(const struct event_set *set);

void sets_list(event_visitor *visit, void *state);
