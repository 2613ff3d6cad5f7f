/* SPDX-License-Identifier: BSD-3-Clause */
/* events.h - turns what the user typed after -e into events that open on this machine. */
#pragma once

#include "hpcrun/settings.h"
#include "lib/base/error.h"

#define IO_EVENT "IO"
#define IO_EVENT_DESCRIPTION "bytes, calls and time of reading and writing, by call path and file"

/* `list` has events separated by spaces or ';'. `default_period` is -c's value, or NULL. */
int events_add(struct settings *settings, const char *list, const char *default_period,
               struct error *err);

/* Fails, with the remedy, if the kernel refuses an event. */
int events_check(const struct settings *settings, struct error *err);
