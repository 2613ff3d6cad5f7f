/* SPDX-License-Identifier: BSD-3-Clause */
/* excess.h - where one set of samples has more time than another.
 * The difference is handed down from the roots: each context passes its share to the children that
 * stand out from the noise, by how far they do. So two routines that merely swap places cancel, and
 * a difference that is clear only in a subtree's sum still lands in that subtree.
 * Cost: follows the contexts that have samples, so it can be used again for each rank. */
#pragma once

#include "hpcprof/profile.h"

#define ENOUGH_SAMPLES 200 /* for a difference to mean something without standing out */

struct excess_cell {
    double ns, variance, samples;
    double clear_children, all_children; /* the sums of their differences, where positive */
    double sure_children;                /* and of what those have above the noise */
    double share;
    bool is_touched;
};

struct excess {
    const struct profile *profile;
    struct excess_cell *cells; /* by context, and then one for the whole */
    VEC(uint32_t) touched;
};

struct line_share {
    uint32_t context;
    double share;
};

typedef VEC(struct line_share) line_shares;

void excess_init(struct excess *out, const struct profile *profile);
void excess_free(struct excess *excess);
void excess_clear(struct excess *excess);

/* Adds the time of so many samples on a line context; or takes it away, if negative. */
void excess_add(struct excess *excess, uint32_t context, double ns, double samples);

static inline const struct excess_cell *excess_whole(const struct excess *excess)
{
    return &excess->cells[excess->profile->contexts.count];
}

/* Whether it is more than two standard errors. */
static inline bool excess_is_clear(const struct excess_cell *cell)
{
    return cell->ns > 0 && cell->ns * cell->ns > 4 * cell->variance;
}

/* For a whole that is positive: appends shares of lines that sum to 1. Returns the innermost
 * context that still holds a large part. */
uint32_t excess_distribute(struct excess *excess, line_shares *out);
