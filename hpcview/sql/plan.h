/* SPDX-License-Identifier: BSD-3-Clause */
/* plan.h - chooses which of a query's filters and which order a table will deliver itself. */
#pragma once

#include "hpcview/sql/table.h"

/* A scan's arguments are the filters in order of column, and then the limits, which are one
 * argument if they are equal. */
struct plan {
    unsigned filtered; /* a bit for each column */
    bool has_least, has_most;
    struct sql_order order;
    int free_terms; /* of the order: those that need no sorting */
};

/* Returns an SQLite result code. */
int plan_choose(sqlite3_index_info *request, const struct sql_scan *scan);

/* From what plan_choose gave SQLite. */
struct plan plan_read(int number, const char *text);
