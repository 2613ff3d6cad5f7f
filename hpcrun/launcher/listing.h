/* SPDX-License-Identifier: BSD-3-Clause */
/* listing.h - tells the user about events: which there are, and what each becomes. */
#pragma once

#include <stdio.h>

#include "hpcrun/settings.h"

/* Those that open here, and whose name or description holds `pattern`, which may be NULL or have a
 * shell's wildcards. */
void listing_print_available(FILE *out, const char *pattern);

/* The perf codes of the chosen events. */
void listing_print_codes(FILE *out, const struct settings *settings);

/* Such as "a, b or c"; empty if no name is close. The caller frees it. */
char *listing_nearest(const char *typed);
