/* SPDX-License-Identifier: BSD-3-Clause */
/* picture.h - the lanes in sight, painted, with a legend of the shades that cover most of them. */
#pragma once

#include "hpcview/model/lanes.h"

#define PICTURE_MAX_LEGEND 40

/* A pixel is a letter, so that a picture is text. Those of the legend follow the last in order. */
enum {
    PIXEL_GAP = '0',
    PIXEL_OTHER,
    PIXEL_FIRST_OF_LEGEND,
};

struct picture_request {
    const struct database *db;
    const uint32_t *threads; /* one for each row */
    size_t rows;
    struct time_axis axis;
    const struct shading *shading; /* or NULL, to paint the intervals at `depth` */
    interval_names *names;
    uint32_t depth;
};

struct picture {
    char *pixels; /* row by row, and then a NUL */
    VEC(struct legend_entry {
        uint32_t shade;
        size_t pixels;
    })
    legend;                      /* the largest first */
    uint32_t *painted, *waiting; /* by column, how many rows are no gap, and show waiting */
};

/* Free it even after a failure. */
int picture_paint(struct picture *out, const struct picture_request *request, struct error *err);
void picture_free(struct picture *picture);
