/* SPDX-License-Identifier: BSD-3-Clause */
/* metric_db.h - writes the dense *.metric-db files, which are Hatchet's only source of values.
 * Hatchet loses threads silently unless ranks and threads form a full grid, so the grid is padded
 * with files of zeros. */
#pragma once

#include "lib/database/layout.h"

/* NULL on failure. */
struct metric_db *metric_db_begin(const struct database *db, const struct layout *layout,
                                  struct error *err);

/* Takes each of a process's threads in turn. */
int metric_db_add_thread(struct metric_db *files, size_t thread, const struct db_value *values,
                         size_t count, struct error *err);

/* Pads the grid. */
int metric_db_finish(struct metric_db *files, struct error *err);
void metric_db_free(struct metric_db *files);
