/* SPDX-License-Identifier: BSD-3-Clause */
/* original.h - one rank's file as it was written, record by record. */
#pragma once

#include "lib/base/files.h"
#include "lib/measurement/reader.h"
#include "lib/measurement/runs.h"

struct original_node {
    uint32_t thread, number, parent, module;
    uint64_t addr;
    bool can_move; /* a leaf outside MPI */
};

struct original_record {
    uint32_t type;
    struct cursor whole, payload;
    size_t first_node, end_node; /* of RECORD_NODES */
};

struct original {
    const struct run_process *process;
    struct mapping file;
    size_t thread_count;
    VEC(struct original_record) records; /* after the first */
    VEC(struct original_node) nodes;
    VEC(struct measurement_table) tables; /* with no rows */
};

int original_open(struct original *out, const struct run_process *process, struct error *err);
void original_close(struct original *original);
