/* SPDX-License-Identifier: BSD-3-Clause */
/* openmp.h - what a database says of OpenMP's threads: which cost is waiting, and how much time
 * they had and lost. */
#pragma once

#include "hpcview/model/profile.h"

/* Summed over the threads of all teams. */
struct team_times {
    size_t teams;     /* processes with more than one OpenMP thread */
    double threads;   /* in a team, on average */
    double seconds;   /* that the threads had, from their process's start */
    double unstarted; /* that workers lost before the first region */
    double serial;    /* idle during serial code, but for MPI calls */
    double imbalance; /* idle inside regions */
    double lock_wait; /* of any thread */
    double queued;    /* a share: of the time that any thread could run, that without a CPU */
    double queued_seconds;
};

struct team_times openmp_times(const struct database *db);

/* By context, the inclusive costs of a metric; NULL if the database has none of that name. */
const double *openmp_costs(const struct database *db, const char *metric);

/* The same for the blame on serial code, without that on MPI calls. The caller frees it. */
double *openmp_serial_blame(const struct database *db);

/* Whether the context is a placeholder such as <omp barrier>, whose cost is not work. Never so in a
 * metric of waiting, where that is the point. */
bool context_is_waiting(const struct profile *profile, uint32_t context);

/* By context, whether it lies in such a placeholder. The caller frees it. */
bool *openmp_waiting_contexts(const struct profile *profile);

double openmp_waiting_cost(const struct profile *profile);
