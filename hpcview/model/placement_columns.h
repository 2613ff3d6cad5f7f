/* SPDX-License-Identifier: BSD-3-Clause */
/* placement_columns.h - the columns of TABLE_PLACEMENT, which several views read. */
#pragma once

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
