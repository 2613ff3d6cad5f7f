/* SPDX-License-Identifier: BSD-3-Clause */
/* duration.h - a length of time as a user types it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define DURATION_EXAMPLES "a time such as 30 (seconds), 250ms, 5m or 1.5h"

/* False unless all of the text is a number, not negative, with at most a unit after it. */
bool duration_parse(uint64_t *out_ns, const char *text);
