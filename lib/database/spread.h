/* SPDX-License-Identifier: BSD-3-Clause */
/* spread.h - how each value of the XML's nodes varies over threads, gathered a thread at a time.
 * A thread with no value at a node counts as 0 there. */
#pragma once

#include "lib/database/tally.h"

struct spread {
    struct tally thread;
    struct spread_cell *cells;
    size_t thread_count;
};

struct spread_summary {
    double squares, min, max;
};

void spread_init(struct spread *out, const struct database *db, const struct layout *layout);
void spread_free(struct spread *spread);

void spread_add_thread(struct spread *spread, const struct db_value *values, size_t count);
struct spread_summary spread_at(const struct spread *spread, uint32_t node, size_t metric,
                                bool exclusive);
