/* SPDX-License-Identifier: BSD-3-Clause */
/* query.h - runs one SQL statement over a database. It can only read, and only these tables.
 * Threads: any number may run queries at once, each within its own limits. Nothing outlives a call.
 * Errors:  one line. After one, `out` may hold part of the result, and JSON is left unclosed. */
#pragma once

#include <stdatomic.h>
#include <stdio.h>

#include "hpcview/sql/results.h"
#include "lib/database/database.h"

struct query_limits {
    uint64_t cpu_ns; /* waiting for a slow reader does not count; 0 for no limit */
    /* For sorting, grouping and held results, which include all that is written to a stream from
     * open_memstream; 0 for no limit. */
    size_t bytes;
    const atomic_bool *is_cancelled; /* or NULL; another thread sets it to end the query */
};

#define QUERY_DEFAULT_LIMITS ((struct query_limits){UINT64_C(60000000000), (size_t)2 << 30, NULL})

/* From the values of --time-limit and --memory-limit; NULL gives the default. */
int query_parse_limits(struct query_limits *out, const char *time, const char *memory,
                       struct error *err);

int query_run_within(FILE *out, const struct database *db, const char *text,
                     enum results_format format, struct query_limits limits, struct error *err);

/* Lists the tables and their columns. */
void query_print_schema(FILE *out);
