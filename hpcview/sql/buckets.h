/* SPDX-License-Identifier: BSD-3-Clause */
/* buckets.h - puts rows in groups and in order by counting, in linear time. SQLite's own sorter
 * copies and compares whole records, which is most of the time of a large GROUP BY. */
#pragma once

#include "hpcview/sql/table.h"

struct buckets {
    uint32_t *first; /* by key, and one more: where its rows begin */
    uint32_t *rows;
};

/* Groups `rows`, or all up to `count` if that is NULL, by `keys[row]`. They keep their order within
 * a group. */
struct buckets buckets_fill(const uint32_t *keys, size_t key_count, const uint32_t *rows,
                            size_t count);
void buckets_free(struct buckets *buckets);

/* The same rows of the scan, in its order from `first_term` on. The caller frees them. */
uint32_t *buckets_sort(struct sql_scan scan, int first_term, const uint32_t *rows, size_t count);
