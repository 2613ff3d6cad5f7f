/* SPDX-License-Identifier: BSD-3-Clause */
/* comparison.h - old runs against new ones: what changed, or where scaling was lost.
 * In a study of scaling, the old costs are those that perfect scaling would give the new runs, so
 * that growth is excess work. The databases and their names must outlive the result. */
#pragma once

#include "hpcview/model/changes.h"

#define COMPARISON_DEFAULT_THRESHOLD 2.0

enum scaling {
    SCALING_STRONG,
    SCALING_WEAK,
    SCALING_NONE,
};

struct compared_run {
    const char *name; /* for messages */
    const struct database *db;
};

struct comparison_request {
    struct {
        const struct compared_run *at;
        size_t count; /* at least 1 */
    } runs[SIDE_COUNT];
    const char *metric; /* NULL for the first of the first old run */
    enum scaling scaling;
    double threshold;  /* a percentage of the old total, below which no change is called */
    double fail_above; /* likewise, or negative for no gate */
};

/* Numbers are means over the side's runs. Ranks and threads are NaN if one does not tell them. */
struct side_summary {
    double ranks, threads, seconds, queued, left_out;
    size_t incomplete; /* runs with a rank that is missing, or ended badly */
};

struct comparison {
    struct comparison_request request;
    struct profile unit; /* only its database and metric, for labels */
    struct side_summary sides[SIDE_COUNT];
    struct changes costs;
    struct changes causes; /* of waiting; only in a study of scaling */
};

/* After a failure there is nothing to free. */
int comparison_make(struct comparison *out, const struct comparison_request *request,
                    struct error *err);
void comparison_free(struct comparison *comparison);

/* Whether this change, of the total or of a function, fails the gate; and whether any does. */
bool comparison_rejects(const struct comparison *comparison, const struct change *change);
bool comparison_fails(const struct comparison *comparison);

static inline double comparison_efficiency(const struct comparison *comparison)
{
    return comparison->costs.total.cost[SIDE_OLD] / comparison->costs.total.cost[SIDE_NEW];
}
