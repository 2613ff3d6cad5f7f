/* SPDX-License-Identifier: BSD-3-Clause */
/* tally.h - sums by a key of three words, which the flusher can read while they grow.
 * It is a tree three levels deep, and has a tree's rules: one writer at a time. Signal-safe. */
#pragma once

#include "hpcrun/runtime/cct.h"

#define TALLY_KEY_WORDS 3

struct tally_gain {
    uint64_t key[TALLY_KEY_WORDS];
    uint32_t column;
    uint64_t count, sum;
};

static inline void tally_add(struct cct *tally, const struct tally_gain *gain)
{
    uint32_t node = cct_insert(tally, 0, gain->key, TALLY_KEY_WORDS);
    if (node)
        cct_charge(tally, node, gain->column, gain->count, gain->sum);
}

/* For the flusher: what sum `number`, from 1 to `cost_count`, gained since it was last taken. */
static inline bool tally_take(struct tally_gain *out, struct cct *tally, uint32_t number)
{
    struct cct_cost *cost = cct_cost(tally, number);
    out->column = cost->metric;
    out->count = cost->samples - cost->written_samples;
    out->sum = cost->value - cost->written_value;
    if (!out->count && !out->sum)
        return false;
    cost->written_samples += out->count;
    cost->written_value += out->sum;
    for (uint32_t i = 0, node = cost->node; i < TALLY_KEY_WORDS; i++) {
        out->key[i] = cct_node(tally, node)->frame;
        node = cct_node(tally, node)->parent;
    }
    return true;
}
