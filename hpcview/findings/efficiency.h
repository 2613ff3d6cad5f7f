/* SPDX-License-Identifier: BSD-3-Clause */
/* efficiency.h - the share of a parallel run that is useful work, as the product of three factors,
 * after the POP centre's model. docs/waiting.md defines them. */
#pragma once

#include "hpcview/model/profile.h"

struct efficiency {
    size_t ranks;     /* that were measured in MPI */
    double seconds;   /* the longest time from MPI_Init to MPI_Finalize */
    double queued;    /* the share of their time in which ranks or threads waited for a CPU */
    bool is_complete; /* false if a rank is missing: waiting for it looks like communication */
    double transfer;  /* the share of the run that is lost to moving data between ranks */
    double load_balance, communication, serial;
};

/* False for a run with nothing parallel in it. */
bool efficiency_find(struct efficiency *out, const struct database *db);

static inline double efficiency_overall(const struct efficiency *efficiency)
{
    return efficiency->load_balance * efficiency->communication * efficiency->serial;
}

static inline bool efficiency_lacks_cpus(const struct efficiency *efficiency)
{
    return efficiency->queued >= 0.1;
}
