/* SPDX-License-Identifier: BSD-3-Clause */
/* excess.h - where one set of samples has more time than another.
 * The difference is handed down from the roots: each context passes its share to the children that
 * stand out from the noise, by how far they do. So two routines that merely swap places cancel, and
 * a difference that is clear only in a subtree's sum still lands in that subtree.
 * Cost: follows the lines that have samples, and not their depth, so it can be used again for each
 * delay. */
#pragma once

#include "lib/base/alloc.h"
#include "lib/database/database.h"

#define ENOUGH_SAMPLES 200 /* for a difference to mean something without standing out */

struct excess_cell {
    double ns, variance, samples;
    double clear_children, all_children; /* the sums of their differences, where positive */
    double sure_children;                /* and of what those have above the noise */
    double share;
    const struct excess_cell *largest_child;
    uint32_t parent; /* the next touched context above it */
    bool is_touched;
};

struct excess {
    const struct db_context *contexts;
    uint32_t *jumps;           /* by context: one of its ancestors */
    struct excess_cell *cells; /* by context */
    struct excess_cell whole;
    VEC(uint32_t) touched;
};

struct line_share {
    uint32_t context;
    double share;
};

typedef VEC(struct line_share) line_shares;

void excess_init(struct excess *out, const struct db_context *contexts, size_t count);
void excess_free(struct excess *excess);
void excess_clear(struct excess *excess);

/* Adds the time of so many samples on a line context; or takes it away, if negative. */
void excess_add(struct excess *excess, uint32_t context, double ns, double samples);

/* Whether it is more than two standard errors. */
static inline bool excess_is_clear(const struct excess_cell *cell)
{
    return cell->ns > 0 && cell->ns * cell->ns > 4 * cell->variance;
}

/* Once, for a whole that is positive: appends shares of lines that sum to 1. Returns the innermost
 * context that still holds a large part. */
uint32_t excess_distribute(struct excess *excess, line_shares *out);
