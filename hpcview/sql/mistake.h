/* SPDX-License-Identifier: BSD-3-Clause */
/* mistake.h - says where a statement went wrong, and which name may have been meant. */
#pragma once

#include <sqlite3.h>

#include "lib/base/error.h"

/* For the text that SQLite has just failed to prepare. Returns -1. */
int mistake_explain(sqlite3 *sql, const char *text, struct error *err);
