/* SPDX-License-Identifier: BSD-3-Clause */
/* run.h - what the threads of the imaginary program do. In each time step they go through the
 * phases, and then wait in MPI_Allreduce for the last rank, which has the most to do. */
#pragma once

#include "bench/database/program.h"

enum {
    METRIC_CPUTIME,
    METRIC_MPI_WAIT
};

struct run {
    const struct program *program;
    size_t ranks, threads_per_rank;
    size_t samples_per_thread; /* enough for the threads together to visit every line */
    uint64_t seed;
    uint32_t step_name;
};

struct thread_record {
    VEC(struct db_sample) samples;
    VEC(struct db_slice) slices;
    VEC(struct db_value) values; /* one for each sample, and the waiting */
};

/* Adds the metrics, processes and threads, and the tables about them. */
void run_describe(struct run *run, struct draft *draft);

/* Replaces what `record` holds. */
void run_thread(struct thread_record *record, const struct run *run, size_t thread);
