/* SPDX-License-Identifier: BSD-3-Clause */
/* input.h - opens what the user named: a database, ours or in HPCToolkit's XML format, or
 * measurements, which hpcprof merges first. */
#pragma once

#include "lib/database/database.h"

/* The database of measurements is kept for next time, and is used again only while it matches them.
 * It replaces nothing but an earlier state of the same run. */
int input_open(struct database *out, const char *path, struct error *err);

/* From now on, a database that had to be made in a temporary folder stays there until the process
 * exits, so that its source files can be read. */
void input_keep_sources(void);
