/* SPDX-License-Identifier: BSD-3-Clause */
/* translate.h - from an event's name to the counters that make it up on this machine. */
#pragma once

#include "hpcrun/launcher/catalog.h"

/* `typed` may end in modifiers, such as ":k" or ":pp". Sets all but the period. */
enum lookup translate_event(struct event *out, const char *typed, struct error *err);

/* Every name that there is, whether or not it works here. */
void translate_list(event_visitor *visit, void *state);

/* Why some names may be missing, or NULL. */
const char *translate_shortcoming(void);

/* Before the program starts. */
void translate_finish(void);

/* Opens each of the event's counters, and closes it again. Returns 0 or an errno. */
int translate_try(const struct event *event);

bool translate_is_hardware(const struct term *term);
