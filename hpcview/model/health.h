/* SPDX-License-Identifier: BSD-3-Clause */
/* health.h - how the ranks of a run ended, and what the `quality` rows add up to. */
#pragma once

#include "hpcview/model/profile.h"
#include "lib/base/intern.h"

enum ending {
    ENDING_EXITED,
    ENDING_SIGNALLED,
    ENDING_UNFINISHED,
    ENDING_EXECED,
};

struct process_health {
    enum ending ending;
    int code;                        /* the exit status or the signal */
    bool cut_short;                  /* its file is */
    uint32_t last_context;           /* of its first thread that has one, or DATABASE_NONE */
    double stopped_seconds;          /* for which measuring was */
    double team, team_start_seconds; /* its OpenMP threads, if several, and when they began */
};

/* A large job has millions of rows, so they are read once. */
struct health {
    const struct database *db;
    struct process_health *processes;
    INTERNED(uint32_t) names;
    VEC(double) sums;             /* as the names */
    VEC(struct db_quality) texts; /* the rows that have one, but for the endings */
};

struct health health_read(const struct database *db);
void health_free(struct health *health);

/* The frame that best says where a context is. Inside MPI it is the call that entered the library,
 * because ranks that wait in one call are all over its polling loop. */
uint32_t health_telling_frame(const struct profile *profile, uint32_t context);

/* The numbers of that name, over all processes. */
double health_sum(const struct health *health, const char *name);

/* By the kernel's account, whatever the selection. */
double health_cpu_seconds(const struct health *health);

struct queueing {
    double seconds; /* for which threads could have run, but had no CPU */
    double share;   /* of those and the time that they ran */
};

struct queueing health_queueing(const struct database *db);

typedef VEC(const char *) text_list;

/* The texts of that name. The caller frees the list. */
text_list health_texts(const struct health *health, const char *name);

/* The version of HPCToolkit's format that the database was read from, or NULL for one of ours. */
const char *health_imported_version(const struct database *db);

/* Whether an imported database has the metric only as sums over all threads. */
bool health_has_sums_only(const struct database *db, uint32_t metric);

/* Whether it gives all or some of the metric to no thread. */
bool health_lacks_threads(const struct database *db, uint32_t metric);

/* Whether its last process and thread are no real ones, but hold such costs. */
bool health_has_stand_in(const struct database *db);
