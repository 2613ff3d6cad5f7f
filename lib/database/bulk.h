/* SPDX-License-Identifier: BSD-3-Clause */
/* bulk.h - the parts of a database that grow with the number of threads, for a writer of many
 * processes. One of them creates each at its full size, and then all write their own bytes in it.
 * database_writer_finish_bulk completes the database. Threads: any number may write at once. */
#pragma once

#include "lib/database/database.h"

enum bulk_kind {
    BULK_SAMPLES = TIMELINE_SAMPLES,
    BULK_SLICES = TIMELINE_SLICES,
    BULK_VALUES,
    BULK_ROWS, /* the cells of all tables, and then the quality rows */
    BULK_KINDS
};

struct bulk {
    enum bulk_kind kind;
    int fd;
};

int bulk_create(enum bulk_kind kind, uint64_t size, struct error *err);

/* Close it even after a failure. Offsets count from the first item. */
int bulk_open(struct bulk *out, enum bulk_kind kind, bool for_writing, struct error *err);
int bulk_write(const struct bulk *bulk, uint64_t offset, const void *bytes, size_t size,
               struct error *err);
int bulk_read(const struct bulk *bulk, uint64_t offset, void *bytes, size_t size,
              struct error *err);

/* Returns `rc`, which is that of the work so far, unless only closing fails. */
int bulk_close(struct bulk *bulk, int rc, struct error *err);

/* What the index says of BULK_ROWS. */
struct bulk_rows {
    uint64_t cell_count, quality_count;
    uint64_t cells_checksum, quality_checksum;
};

/* Sets the checksums, once all rows are written. */
int bulk_check_rows(struct bulk_rows *rows, struct error *err);
