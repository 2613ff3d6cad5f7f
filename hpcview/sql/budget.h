/* SPDX-License-Identifier: BSD-3-Clause */
/* budget.h - holds a query to its limits of time and memory.
 * Threads: SQLite's own heap limit is for the whole process, so each thread has a budget instead.
 *          A query must begin and end on one thread. */
#pragma once

#include "hpcview/sql/query.h"

/* Makes SQLite allocate from the budget. Call it before any other use of SQLite. */
void budget_install(void);

void budget_begin(struct query_limits limits);

/* False, and nothing is taken, if that would exceed the limit. A negative amount is given back. */
bool budget_take(ptrdiff_t bytes);

/* Whether the query must end. Quick enough for every thousand rows. */
bool budget_is_spent(void);

/* Replaces the error if it was a limit that ended the query. */
void budget_explain(struct error *err);
