/* SPDX-License-Identifier: BSD-3-Clause */
/* workers.h - which threads of a run did its work, and how much time each of them had. */
#pragma once

#include "hpcview/model/profile.h"

struct worker {
    bool works;        /* false for a helper, such as MPI's own, and outside the selection */
    bool spans_run;    /* it is a main thread that works alone, or heads an OpenMP team */
    double seconds;    /* from MPI_Init to MPI_Finalize, else its process's */
    double queued;     /* of those, without a CPU */
    double unstarted;  /* that the team which it heads lost before the first region */
    double done_early; /* by which its rank reached MPI_Finalize before the last */
};

struct workers {
    struct worker *of_thread; /* the caller frees it */
    uint32_t count;
    double queued_share;
    double stretch; /* by which queueing for CPUs lengthened even the luckiest of them */
};

struct workers workers_find(const struct database *db);
