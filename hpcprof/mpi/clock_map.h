/* SPDX-License-Identifier: BSD-3-Clause */
/* clock_map.h - the offset from one rank's clock to a common one, as it changes over the run. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/base/alloc.h"

/* What one event says about the offset at that time on the rank's clock. */
struct clock_clue {
    int64_t time, offset;
    enum {
        CLUE_AT_LEAST,
        CLUE_AT_MOST,
        CLUE_ABOUT, /* unless one of the parties had lost its CPU */
    } kind;
};

typedef VEC(struct clock_clue) clock_clues;

/* Straight between the knots, and with slope `drift` beyond them. */
struct clock_map {
    double drift;
    size_t count;
    struct clock_knot {
        int64_t time, offset;
    } knots[];
};

/* The caller frees it. `guess` is the offset to use as far as the clues leave it open. */
struct clock_map *clock_map_fit(clock_clues *clues, int64_t guess);

/* Whether it keeps causes before their effects, but for a few clues that may be mismatched. */
bool clock_map_agrees(const struct clock_map *map, const clock_clues *clues);

int64_t clock_map_apply(const struct clock_map *map, int64_t time);
