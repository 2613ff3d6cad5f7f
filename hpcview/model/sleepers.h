/* SPDX-License-Identifier: BSD-3-Clause */
/* sleepers.h - the threads that only waited, such as MPI's helpers and a wrapper script. Each has
 * as much wall time as a thread that works, so the report would be mostly about them. */
#pragma once

#include "hpcview/model/profile.h"
#include "hpcview/model/selection.h"
#include "lib/measurement/measurement.h"

struct sleepers {
    size_t count;
    double seconds;
    uint32_t longest; /* a thread */
};

bool context_is_placeholder_line(const struct database *db, uint32_t context,
                                 enum placeholder placeholder);

/* `awake` has a flag for each thread. A rank's main thread is always awake. */
struct sleepers sleepers_find(bool *awake, const struct database *db, uint32_t metric);
