/* SPDX-License-Identifier: BSD-3-Clause */
/* findings.h - what is wrong with a run, in words, ranked by the time at stake.
 * Each kind has a finder in this folder. A run with nothing wrong has no findings. */
#pragma once

#include "hpcview/model/profile.h"

struct finding {
    const char *kind; /* a word for scripts, such as "late-sender" */
    double seconds;   /* at stake, summed over threads; 0 for a caution that has no price */
    char *text;       /* whole sentences, made from labels, so safe to print */
    /* The evidence: a context in a metric, and where it applies, the context that is the cause. */
    uint32_t metric, context, cause;
};

typedef VEC(struct finding) findings;

/* The most at stake first. `profile` is in the database's first metric. */
findings findings_find(const struct profile *profile);
void findings_free(findings *list);

/* For a finder. The metric and contexts of the result are DATABASE_NONE until it sets them. */
struct finding *findings_add(findings *list, const char *kind, double seconds, const char *format,
                             ...) PRINTF_LIKE(4);

void find_mpi_faults(findings *list, const struct profile *profile);
void find_numa_faults(findings *list, const struct profile *profile);
void find_openmp(findings *list, const struct profile *profile);
void find_placement(findings *list, const struct profile *profile);

void find_memory_growth(findings *list, const struct profile *profile);
