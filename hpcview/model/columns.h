/* SPDX-License-Identifier: BSD-3-Clause */
/* columns.h - the columns of the tables that several views read, in the order of tables.h. */
#pragma once

#include "lib/database/tables.h"

enum {
    HOST_NAME,
    HOST_LAYOUT,
    HOST_CORES,
    HOST_CORE_COUNT,
};

enum {
    PLACEMENT_THREAD,
    PLACEMENT_CPUS,
    PLACEMENT_CORES,
    PLACEMENT_CORE_COUNT,
    PLACEMENT_CPU_SECONDS,
    PLACEMENT_QUEUED_SECONDS,
    PLACEMENT_SAMPLES,
    PLACEMENT_MOVES,
};

enum {
    RANK_PROCESS,
    RANK_NUMBER,
    RANK_SECONDS,
    RANK_MPI_SECONDS,
    RANK_WAIT_SECONDS,
    RANK_QUEUED_SECONDS,
};

enum {
    TRACK_ID,
    TRACK_NAME,
    TRACK_PROCESS,
    TRACK_UNIT,
};

enum {
    COUNTER_ID,
    COUNTER_TIME,
    COUNTER_TRACK,
    COUNTER_VALUE,
};
