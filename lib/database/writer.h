/* SPDX-License-Identifier: BSD-3-Clause */
/* writer.h - writes a database into the staging directory (staging.h), which the caller commits.
 * Cost: memory follows the tree, since the threads' values pass through one thread at a time. */
#pragma once

#include "lib/database/bulk.h"

/* Columns of experiment.xml beside the sums. */
enum {
    STATISTICS_NORMAL = 1,  /* Mean, StdDev and CfVar */
    STATISTICS_EXTREMA = 2, /* Min and Max */
};

struct database_options {
    unsigned statistics;
    bool metric_db;
    uint64_t trace_start_ns, trace_end_ns; /* of the *.hpctrace files; 0 if there are none */
};

/* `db` and `options` must outlive the writer. Its `values` and `inclusive`, and where each thread's
 * values lie, are not read: they follow from database_writer_add_thread. NULL on failure. */
struct database_writer *database_writer_begin(const struct database *db,
                                              const struct database_options *options,
                                              struct error *err);

/* Sorts a thread's values and sums those of one context and metric; returns how many remain.
 * Many threads may call this at once. */
size_t database_writer_combine(const struct database_writer *writer, struct db_value *values,
                               size_t count);

/* Takes the combined values of each of the database's threads in turn. */
int database_writer_add_thread(struct database_writer *writer, const struct db_value *values,
                               size_t count, struct error *err);

/* Writes the rest. `*xml_depth` is how deeply the elements of experiment.xml nest. */
int database_writer_finish(struct database_writer *writer, size_t *xml_depth, struct error *err);

/* In place of the two above, when bulk.h has written the values and rows and `db` says where each
 * thread's values lie. The first writes any metric-db files of a run of whole processes, and may be
 * called in several processes. One of them then calls the other two. */
int database_writer_add_metric_db(struct database_writer *writer, size_t first_thread,
                                  size_t end_thread, struct error *err);
int database_writer_summarise_bulk(struct database_writer *writer, size_t *xml_depth,
                                   struct error *err);
int database_writer_finish_bulk(struct database_writer *writer, const struct bulk_rows *rows,
                                struct error *err);

void database_writer_free(struct database_writer *writer);
