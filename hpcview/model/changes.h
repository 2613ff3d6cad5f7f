/* SPDX-License-Identifier: BSD-3-Clause */
/* changes.h - what differs between the costs of old and new runs, function by function.
 * Holds: where nothing has changed, the chance of calling any change is about CHANGES_FALSE_ALARMS.
 *        The databases must outlive the result; the run_costs need not. */
#pragma once

#include "hpcview/model/match.h"
#include "hpcview/model/run_costs.h"

#define CHANGES_FALSE_ALARMS 0.02
#define CHANGES_MAX_PARTS 3

enum side {
    SIDE_OLD,
    SIDE_NEW,
    SIDE_COUNT
};

enum verdict {
    VERDICT_SAME,   /* within the threshold */
    VERDICT_UNSURE, /* beyond it, but within the noise */
    VERDICT_GREW,
    VERDICT_SHRANK,
};

struct change {
    double cost[SIDE_COUNT]; /* means over the runs */
    double margin;           /* the noise */
    enum verdict verdict;
};

/* The lines or the call paths that hold most of a function's change, the largest first. */
struct change_parts {
    size_t count;
    struct change_part {
        uint32_t id; /* in the match */
        double growth;
    } at[CHANGES_MAX_PARTS];
};

struct function_change {
    const char *name;
    struct source_place place;
    /* The cost is the function's own, unless it changed only with its callees and none of them did
     * by itself, as when they also serve others. */
    bool includes_callees;
    struct change change;
    struct change_parts lines, paths;
};

/* With all that it calls, as means over the runs. */
struct path_change {
    double cost[SIDE_COUNT];
    uint32_t context; /* its first in the first new run, or DATABASE_NONE */
};

struct changes {
    struct match match;
    struct change total;
    /* From the most grown to the most shrunk, without those that hardly moved. */
    VEC(struct function_change) functions;
    VEC(struct path_change) paths; /* as the match's */
};

struct run_set {
    const struct run_costs *at;
    size_t count; /* at least 1 */
};

/* Both limits are costs. Growth rises through the callers until it passes `gate`, which is at least
 * the threshold, so that a lower threshold cannot hide a caller from the gate. */
void changes_find(struct changes *out, const struct run_set sides[SIDE_COUNT], double threshold,
                  double gate);
void changes_free(struct changes *changes);

/* The names along a path, from the outermost, without a plain root. The caller frees the list. */
typedef VEC(const char *) name_list;
name_list changes_path_names(const struct changes *changes, uint32_t path);

static inline double change_growth(const struct change *change)
{
    return change->cost[SIDE_NEW] - change->cost[SIDE_OLD];
}
