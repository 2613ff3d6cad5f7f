/* SPDX-License-Identifier: BSD-3-Clause */
/* results.h - prints the rows of a statement. CSV and JSON stream; a table is held in memory. */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>
#include <stdio.h>

enum results_format {
    RESULTS_TABLE,
    RESULTS_CSV,
    RESULTS_JSON,
};

/* Returns false if the statement failed. Stops at a write error, which stays on the stream. */
bool results_print(FILE *out, sqlite3_stmt *statement, enum results_format format);
