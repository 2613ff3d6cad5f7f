/* SPDX-License-Identifier: BSD-3-Clause */
/* writer.h - encodes a measurement file.
 * Threads: one at a time.
 * Signals: safe; it allocates nothing and does its output through `sink`.
 * Order:   identity, metrics and tables first; a module before the nodes that use it; a thread's
 * nodes, then the thread, then its costs. Then a file cut anywhere makes sense. */
#pragma once

#include "lib/measurement/measurement.h"

struct measurement_writer {
    void (*sink)(const void *bytes, size_t size);
    size_t used, record_start;
    enum record_type open_type; /* 0 between records */
    uint64_t open_list;         /* the thread, and the table above it */
    uint64_t last_row[TABLE_MAX_COLUMNS];
    unsigned char buffer[64 * 1024];
};

struct table_spec {
    uint32_t number; /* from 0, in the order written */
    const char *name, *columns;
    uint32_t column_count;
    char kinds[TABLE_MAX_COLUMNS];
};

struct thread_record {
    uint32_t number, tid;
    uint32_t origin_node; /* in the tree of origins, or 0 */
    uint32_t last_node;   /* in its own tree, or 0 */
    char name[16];
    uint64_t cpu_ns;
    uint32_t metric_count;
    uint64_t totals[MEASUREMENT_MAX_METRICS]; /* by the kernel's account; 0 if unknown */
};

/* Begins a file, and drops anything that was not yet passed to the sink. */
void measurement_write_identity(struct measurement_writer *out,
                                const struct measurement_identity *identity);
void measurement_write_metric(struct measurement_writer *out,
                              const struct measurement_metric *metric);

/* `id` is from 1. `module->copy` is a name within MEASUREMENT_BINARIES. */
void measurement_write_module(struct measurement_writer *out, uint32_t id,
                              const struct measurement_module *module);

/* Each thread's nodes are numbered from 1 and written once, in order. Parent 0 is above the roots,
 * and module 0 makes `file_addr` a placeholder. */
void measurement_write_node(struct measurement_writer *out, uint32_t thread, uint32_t node,
                            uint32_t parent, uint32_t module, uint64_t file_addr);
void measurement_write_thread(struct measurement_writer *out, const struct thread_record *thread);

/* What a node has gained since it was last written. */
void measurement_write_cost(struct measurement_writer *out, uint32_t thread, uint32_t node,
                            uint32_t metric, uint64_t samples, uint64_t value);
void measurement_write_status(struct measurement_writer *out,
                              const struct measurement_status *status);

/* A row has at most three text cells. */
void measurement_write_table(struct measurement_writer *out, const struct table_spec *table);
void measurement_write_row(struct measurement_writer *out, const struct table_spec *table,
                           uint32_t thread, const uint64_t *cells);

/* Passes everything to the sink. */
void measurement_write_out(struct measurement_writer *out);
