/* SPDX-License-Identifier: BSD-3-Clause */
/* distribution.h - the cost of one piece of the program in each rank or thread.
 * Words: a holder is a process or a thread, by its index in the database.
 * Cost:  a pass over the threads' values, and a sort of the holders. */
#pragma once

#include "hpcview/model/profile.h"
#include "hpcview/model/spread.h"

enum piece_kind {
    PIECE_WORK,       /* all but MPI calls and waiting, as spinning makes the totals agree */
    PIECE_ALL,        /* all but waiting in OpenMP, as the report has it */
    PIECE_CONTEXT,    /* on one call path */
    PIECE_EVERYWHERE, /* the function, loop or line of the context, on any path */
};

struct piece {
    enum piece_kind kind;
    uint32_t context;
    bool is_self; /* without what it calls */
};

enum holder_kind {
    HOLDERS_RANKS,
    HOLDERS_BUSY_THREADS,
    HOLDERS_ALL_THREADS,
};

struct holders {
    enum holder_kind kind;
    VEC(uint32_t) list;
    uint32_t *place_of_thread; /* in the list, or DATABASE_NONE */
    size_t left_out;           /* selected threads that are idle or only slept */
};

/* For costs in `metric`. Threads are judged idle in `profile`, which should be one of time. As in
 * the report, wall time is without the threads that only slept, unless there is a selection. */
void holders_find(struct holders *out, const struct profile *profile, uint32_t metric,
                  enum holder_kind kind);
void holders_free(struct holders *holders);

struct holding {
    uint32_t holder;
    double cost;
};

struct distribution {
    size_t count;
    struct holding *by_number, *by_cost; /* the second has the costliest first */
    struct spread spread;
    double median;
    /* The outliers: so many from the start of `by_cost`, and so many from its end. Each is further
     * from the median than sampling or the scatter of the rest explains, and than a tenth. */
    size_t high_count, low_count;
};

void distribution_make(struct distribution *out, const struct profile *profile,
                       const struct holders *holders, struct piece piece);
void distribution_free(struct distribution *distribution);

/* The spread alone, which needs no sort. */
struct spread distribution_spread(const struct profile *profile, const struct holders *holders,
                                  struct piece piece);

/* Sets `count` spreads: that of the self cost of each of those functions, as profile_functions has
 * it. */
void distribution_of_functions(struct spread *out, const struct profile *profile,
                               const struct holders *holders, const struct hot_spot *functions,
                               size_t count);

/* Shares the holdings among `count` columns, of which there may be no more than holdings. */
void distribution_columns(struct spread *out, size_t count, const struct holding *holdings,
                          size_t holding_count);

#define HISTOGRAM_MAX_BINS 40

/* Bin `i` is from `start + i * step`, which is a round number, until before the next. */
struct histogram {
    double start, step;
    size_t count, holders[HISTOGRAM_MAX_BINS];
};

struct histogram distribution_histogram(const struct distribution *distribution);
