/* SPDX-License-Identifier: BSD-3-Clause */
/* memory.h - the events that ask for memory to be measured, which are no sample sources. */
#pragma once

#include "hpcrun/launcher/catalog.h"

void memory_list_events(event_visitor *visit, void *state);
bool memory_is_event(const char *name);

/* `period` is what followed the @, or NULL. */
int memory_add_event(struct memory_settings *memory, const char *name, const char *period,
                     struct error *err);

/* Once the events are known to work: finds what perf allows. Returns why first touch cannot be
 * measured, or NULL. */
const char *memory_prepare(struct settings *settings);
