/* SPDX-License-Identifier: BSD-3-Clause */
/* tally.h - turns the costs of lines into inclusive and exclusive values of the XML's nodes.
 * Sums are kept in ticks, which for seconds are whole nanoseconds, so that they are exact and their
 * decimal forms are short.
 * Cost: follows the nodes that have a value, not the tree, so it suits one thread of many. */
#pragma once

#include <math.h>

#include "lib/database/layout.h"

enum exclusive_rule {
    EXCLUSIVE_AS_HPCVIEWER, /* a procedure's includes its loops */
    EXCLUSIVE_AS_HATCHET,   /* only a node's direct statements */
};

struct tally {
    const struct layout *layout;
    size_t metric_count;
    double *ticks_per_unit; /* by metric */
    double *ticks;          /* by cell */
    VEC(uint32_t) touched;  /* the nodes that may have a value, parents first */
    bool *is_touched;
};

/* A node's cells are the inclusive and then the exclusive value of each metric. */
static inline size_t tally_cell(const struct tally *tally, uint32_t node, size_t metric)
{
    return 2 * (node * tally->metric_count + metric);
}

static inline double tally_value(const struct tally *tally, uint32_t node, size_t metric,
                                 bool exclusive)
{
    return tally->ticks[tally_cell(tally, node, metric) + exclusive] /
           tally->ticks_per_unit[metric];
}

/* With many metrics, most are zero at most nodes. */
static inline bool tally_is_zero(const struct tally *tally, uint32_t node, size_t metric)
{
    return tally->ticks[tally_cell(tally, node, metric)] == 0;
}

static inline double tally_to_ticks(const struct tally *tally, const struct db_value *value)
{
    double scale = tally->ticks_per_unit[value->metric];
    return scale == 1 ? value->value : rint(value->value * scale);
}

void tally_init(struct tally *out, const struct database *db, const struct layout *layout);
void tally_free(struct tally *tally);

/* Add any number of times, then sum once, read the values, and clear to start again. */
void tally_add(struct tally *tally, const struct db_value *values, size_t count);
void tally_sum(struct tally *tally, enum exclusive_rule rule);
void tally_clear(struct tally *tally);
