/* SPDX-License-Identifier: BSD-3-Clause */
/* import.h - reads a database in HPCToolkit's XML format into memory, and writes nothing.
 * docs/formats/import.md says what becomes of each part. */
#pragma once

#include "lib/database/database.h"

#define IMPORT_MAX_XML_BYTES (UINT64_C(16) << 30)
#define IMPORT_MAX_DEPTH 100000 /* of elements */
#define IMPORT_MAX_METRICS 1000
#define IMPORT_MAX_RANKS (1 << 24)

/* The name of the process and the thread with the costs that no file gives to a real thread. */
#define IMPORT_ALL_THREADS "<all threads>"

/* Quality rows: first the format's version, and then each metric with all or some of its costs
 * there. */
#define QUALITY_IMPORTED "imported"
#define QUALITY_SUMS_ONLY "sums_only"
#define QUALITY_THREADS_MISSING "threads_missing"

/* As database_open. */
int database_import(struct database *out, const char *directory, struct error *err);
