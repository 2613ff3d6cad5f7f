/* SPDX-License-Identifier: BSD-3-Clause */
/* importer.h - the state of an import, and its steps in order. Until the tree is numbered, the
 * draft's values and samples name nodes as their contexts. Errors name the file. */
#pragma once

#include "lib/database/import/parts.h"

/* One thread's inclusive values of one metric, on their way to becoming costs of lines. */
struct balance {
    struct account {
        double inclusive, own;
    } * accounts; /* by node; valid only for those that are touched */
    VEC(uint32_t) touched;
    bool *is_touched;
};

struct importer {
    const char *directory;
    struct draft *draft;
    struct experiment experiment;
    part_list parts;             /* by thread */
    VEC(struct thread_key) keys; /* as the draft's threads, but for IMPORT_ALL_THREADS */
    struct balance balance;
    double *totals;         /* by metric, over the threads so far */
    uint32_t traced_metric; /* or DATABASE_NONE */
};

/* Adds the processes and threads that the files and the columns name. */
void import_threads(struct importer *importer);

/* The last thread, which is added at the first call. */
uint32_t import_all_threads(struct importer *importer);

int import_costs(struct importer *importer, struct error *err);
int import_traces(struct importer *importer, struct error *err);

/* The parts of the next thread, from `*next` on. */
static inline bool import_next_part(const struct importer *importer, size_t thread, size_t *next,
                                    const struct part **part)
{
    if (*next == importer->parts.count || thread >= importer->keys.count ||
        compare_thread_keys(&importer->parts.at[*next].thread, &importer->keys.at[thread]) != 0)
        return false;
    *part = &importer->parts.at[(*next)++];
    return true;
}
