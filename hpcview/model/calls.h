/* SPDX-License-Identifier: BSD-3-Clause */
/* calls.h - one lane's stack over time, at the depths around the one that is shaded. */
#pragma once

#include "hpcview/model/lanes.h"

#define CALLS_MAX_LEVELS 9
#define CALLS_LEAST_COLUMNS 2

/* Columns in a row that have one function at a level, under the same callers. */
struct call_bar {
    uint32_t level, start, end;
    uint32_t frame; /* in the first column */
    uint32_t shade; /* DATABASE_NONE for a caller of what is shaded */
};

struct calls {
    uint32_t top, levels;      /* level 0 is at depth `top` + 1 */
    uint32_t *heights;         /* by column, the levels that its stack reaches */
    VEC(struct call_bar) bars; /* without the narrowest */
};

/* Free them even after a failure. */
int calls_find(struct calls *out, const struct shading *shading, size_t thread,
               struct time_axis axis, struct error *err);
void calls_free(struct calls *calls);
