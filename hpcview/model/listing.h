/* SPDX-License-Identifier: BSD-3-Clause */
/* listing.h - what each line of a source file costs.
 * Cost: one pass over the contexts in question. */
#pragma once

#include "hpcview/model/profile.h"

struct line_cost {
    uint32_t line;
    struct tally cost; /* its total includes the calls that the line makes */
};

typedef VEC(struct line_cost) line_costs;

/* The lines that have a cost below the context `within`, or anywhere for DATABASE_NONE; in order.
 */
line_costs listing_costs(const struct profile *profile, uint32_t file, uint32_t within);

/* The costliest context of the same function, loop or line. */
uint32_t listing_heaviest(const struct profile *profile, uint32_t context);

/* The first, last and costliest line of its own file on which the context has a cost. */
struct line_span {
    uint32_t first, last, hottest;
};

struct line_span listing_span(const struct profile *profile, uint32_t context);
