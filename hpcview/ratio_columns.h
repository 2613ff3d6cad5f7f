/* SPDX-License-Identifier: BSD-3-Clause */
/* ratio_columns.h - a table with derived metrics as its last columns but one. */
#pragma once

#include "hpcview/jsonify.h"
#include "hpcview/label.h"
#include "hpcview/model/ratios.h"
#include "hpcview/page.h"

#define RATIO_MAX_LEADS 4

struct ratio_table {
    struct page *page;
    size_t lead_count, ratio_count;
    int width; /* up to the last column's text */
    struct page_column columns[RATIO_MAX_LEADS + DERIVED_MAX_COUNT + 1];
    struct label titles[DERIVED_MAX_COUNT];
};

/* Prints the titles. `ratios` may be NULL, and `out` must stay where it is. */
void ratio_table_begin(struct ratio_table *out, struct page *page, const struct page_column *leads,
                       size_t lead_count, const struct ratios *ratios, const char *last_title);
void ratio_table_row(const struct ratio_table *table, const struct label *leads,
                     const struct ratio_values *values, const char *last);

/* An object with a number or null for each name. */
json_t *ratio_json(const struct ratios *ratios, const struct ratio_values *values);
