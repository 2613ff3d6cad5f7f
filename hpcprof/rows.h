/* SPDX-License-Identifier: BSD-3-Clause */
/* rows.h - the rows of the tables, the quality rows and the threads' values, on their way from any
 * worker of any member to their place in the database. A worker fills a batch, which goes to a
 * shelf. Once all sizes are known, each member copies its own batches into the files.
 * Holds: rows end up in the order of their batches' places, whoever made them. */
#pragma once

#include "hpcprof/team/shelf.h"
#include "lib/database/bulk.h"
#include "lib/database/tables.h"

/* Each table is a stream, under its table_id. */
enum {
    STREAM_QUALITY = TABLE_COUNT,
    STREAM_VALUES,
    STREAM_COUNT
};

struct batch {
    uint32_t place; /* no two batches with rows of one stream may share one */
    uint32_t flushes;
    size_t bytes;
    parcel streams[STREAM_COUNT];
};

#define LEADERS_PLACE 0

struct row_shape {
    size_t width;
    char kinds[TABLE_MAX_WIDTH]; /* as in tables.h, or KIND_TIME */
};

#define KIND_TIME 'T' /* of the column "ts" */

const struct row_shape *row_shape(enum table_id table);

void batch_add(struct batch *batch, int stream, const void *items, size_t size);
void batch_add_row(struct batch *batch, enum table_id table, const union db_cell *cells);

/* Empties it onto the shelf, if it has grown large. */
int batch_relieve(struct batch *batch, struct shelf *shelf, struct error *err);

/* Does so in any case, unless `rc` tells of a failure, and frees it. */
int batch_finish(struct batch *batch, struct shelf *shelf, int rc, struct error *err);

/* Other work, for one worker while the rows are copied: writers to a file only take turns. */
struct chore {
    void (*run)(void *state);
    void *state;
};

/* COLLECTIVE. Writes BULK_ROWS and BULK_VALUES, and gives the bytes of each stream. */
int rows_write(uint64_t sizes[STREAM_COUNT], struct shelf *shelf, struct chore chore,
               struct error *err);
