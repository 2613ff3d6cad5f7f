/* SPDX-License-Identifier: BSD-3-Clause */
/* query.h - runs one SQL statement over a database. It can only read, and only these tables. */
#pragma once

#include <stdio.h>

#include "hpcview/sql/results.h"
#include "lib/database/database.h"

int query_run(FILE *out, const struct database *db, const char *text, enum results_format format,
              struct error *err);

/* Lists the tables and their columns. */
void query_print_schema(FILE *out);
