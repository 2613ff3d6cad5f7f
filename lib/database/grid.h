/* SPDX-License-Identifier: BSD-3-Clause */
/* grid.h - how the per-thread files of HPCToolkit's formats are numbered and named.
 * A row is a rank, and a column is a thread. The last column takes all further threads. */
#pragma once

#include "lib/base/alloc.h"
#include "lib/database/database.h"

#define GRID_MAX_ROWS 1000000 /* a rank has six digits */

struct grid {
    const struct database *db;
    char program[64];
    uint32_t *row_of_process;
    VEC(uint32_t) process_of_row; /* DATABASE_NONE for a missing rank */
    uint32_t *column_of_thread;
    uint32_t column_count;
};

void grid_init(struct grid *out, const struct database *db);
void grid_free(struct grid *grid);

/* "PROGRAM-RANK-THREAD-HOST-PID-0". The caller frees it. */
char *grid_file_stem(const struct grid *grid, uint32_t row, uint32_t column);

/* Whether the next thread has the same row and column. */
bool grid_shares_with_next(const struct grid *grid, size_t thread);
