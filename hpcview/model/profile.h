/* SPDX-License-Identifier: BSD-3-Clause */
/* profile.h - one metric of a database, with what every view of it needs.
 * Words: a frame is a context that is a function or an inlined function. A context's self cost is
 *        that of its lines at any loop depth, without the frames inside it.
 * Cost:  one pass over the contexts. Nothing in this folder prints, or recurses on a tree. */
#pragma once

#include "hpcview/model/metrics.h"
#include "lib/base/alloc.h"
#include "lib/database/database.h"

struct profile {
    const struct database *db;
    uint32_t metric;
    double total;
    const double *inclusive; /* by context */
    double *self;            /* by context */
    uint32_t *frame;         /* by context: the innermost frame, which may be itself */
    /* By scope: the first scope with the same source, so that a function and its inlined copies, or
     * the versions that a compiler made of one loop, count as one. */
    uint32_t *source;
    const struct ratios *ratios; /* derived metrics to show beside it, or NULL */
    bool *is_hidden;             /* by context, after modules_hide; else NULL */
};

/* The cost of a set of contexts, in which one that lies inside another is counted once. */
struct tally {
    double inclusive, self;
    uint32_t covered_end;
};

/* A function or loop, over all its contexts. */
struct hot_spot {
    uint32_t context; /* the first of them */
    uint32_t source;
    bool always_inlined;
    struct tally cost;
};

typedef VEC(struct hot_spot) hot_spots;

/* As metric_meant; a NULL name chooses the first. The error lists those that there are. */
int profile_find_metric(const struct database *db, const char *name, uint32_t *metric,
                        struct error *err);

void profile_init(struct profile *out, const struct database *db, uint32_t metric);
void profile_free(struct profile *profile);

/* A profile's `source`, alone. The caller frees it. */
uint32_t *profile_find_sources(const struct database *db);

/* Seconds for one unit of the metric, or 0 if it is no time. */
static inline double profile_seconds_per_unit(const struct profile *profile)
{
    return metric_seconds_per_unit(profile->db, profile->metric);
}

/* Both give those with a cost, the largest self cost first. Here a loop's self cost is that of its
 * body with the code inlined there, without inner loops and calls. Waiting in OpenMP is no
 * function's self cost. */
hot_spots profile_functions(const struct profile *profile);
hot_spots profile_loops(const struct profile *profile);

/* The functions by which the program entered MPI. All that is below one counts as its self cost. */
hot_spots profile_mpi_calls(const struct profile *profile);

/* Contexts must be added in ascending order. */
static inline void tally_add(struct tally *tally, const struct profile *profile, uint32_t context,
                             double self)
{
    tally->self += self;
    if (context >= tally->covered_end) {
        tally->inclusive += profile->inclusive[context];
        tally->covered_end = profile->db->contexts.at[context].end;
    }
}

static inline const struct db_scope *context_scope(const struct database *db, uint32_t context)
{
    return &db->scopes.at[db->contexts.at[context].scope];
}

/* Empty for a loop or line. */
static inline const char *context_name(const struct database *db, uint32_t context)
{
    return database_text(db, context_scope(db, context)->name);
}

static inline bool context_is_frame(const struct database *db, uint32_t context)
{
    uint32_t kind = context_scope(db, context)->kind;
    return kind == CONTEXT_FUNCTION || kind == CONTEXT_INLINE;
}

static inline uint32_t profile_source(const struct profile *profile, uint32_t context)
{
    return profile->source[profile->db->contexts.at[context].scope];
}

/* The frame around this one, or DATABASE_NONE. */
static inline uint32_t profile_caller(const struct profile *profile, uint32_t frame)
{
    uint32_t parent = profile->db->contexts.at[frame].parent;
    return parent == DATABASE_NONE ? parent : profile->frame[parent];
}

/* By context, whether it lies in one of the scopes that are marked. The caller frees it. */
bool *contexts_within(const struct database *db, const bool *scopes);

/* Whether this is <program root> or <thread root>, which only hold the call paths together. */
bool context_is_plain_root(const struct database *db, uint32_t context);
bool name_is_plain_root(const char *name);

/* "function", "inline", "loop" or "line", as SQL and JSON have it. */
const char *scope_kind_name(const struct db_scope *scope);

/* Whether the scope is a function of MPI's own. */
bool scope_is_mpi(const struct database *db, const struct db_scope *scope);

/* Whether it is MPI_Init or MPI_Finalize, in any of their forms. */
bool scope_starts_or_ends_mpi(const struct database *db, const struct db_scope *scope);

bool scope_is_kernel(const struct database *db, const struct db_scope *scope);

#define UNKNOWN_PROCEDURE "<unknown procedure>"

bool scope_is_unnamed(const struct database *db, const struct db_scope *scope);
