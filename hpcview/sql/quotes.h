/* SPDX-License-Identifier: BSD-3-Clause */
/* quotes.h - tells the names in double quotes from the texts. Queries written for Perfetto compare
 * with "step", so SQLite is left to read as text whatever names no column. That would also make a
 * text of a misspelt name. */
#pragma once

/* A copy of the same length, in which each word in double quotes is in backticks, and so must be a
 * name, unless it is a value to compare with or to choose. The caller frees it. */
char *quotes_mark_names(const char *sql);
