/* SPDX-License-Identifier: BSD-3-Clause */
/* sight.h - the parameters that say which part of a drawn view is in sight, and in how many pixels.
 */
#pragma once

#include "hpcview/model/lanes.h"
#include "hpcview/server/request.h"

/* Some of a list's items, shown in so many rows or columns. */
struct window {
    uint32_t first, count, parts;
};

/* From the parameters first, count and `parts_name`, cut to fit the list. */
int request_window(struct window *out, const struct request *request, size_t item_count,
                   const char *parts_name, struct error *err);

/* From the parameters start and end, in seconds since the run began, and columns. */
int request_axis(struct time_axis *out, const struct request *request, struct error *err);

/* A time that a parameter gives in seconds since the run began; `out` is left alone without it. */
int request_time(uint64_t *out, const struct request *request, const char *name, struct error *err);
