/* SPDX-License-Identifier: BSD-3-Clause */
/* events.h - turns what the user typed after -e into events that open on this machine. */
#pragma once

#include "hpcrun/launcher/catalog.h"

/* `list` has events separated by spaces or ';'. `default_period` is -c's value, or NULL. */
int events_add(struct settings *settings, const char *list, const char *default_period,
               struct error *err);

/* Those that stand in front of the program's calls, and so work on every machine. */
void events_list_hooked(event_visitor *visit, void *state);

/* Fails, with the remedy, if the kernel refuses an event. */
int events_check(const struct settings *settings, struct error *err);
