/* SPDX-License-Identifier: BSD-3-Clause */
/* levels.h - the memory of the selected ranks over time. */
#pragma once

#include "hpcview/model/lanes.h"
#include "hpcview/model/spread.h"

enum level_kind {
    LEVEL_RESIDENT,
    LEVEL_ALLOCATED, /* only after a run that measured memory */
};

/* For each column, the spread over the ranks then alive of the most bytes that each held in it.
 * The caller frees them. */
struct spread *levels_over_time(const struct database *db, enum level_kind kind,
                                struct time_axis axis);
