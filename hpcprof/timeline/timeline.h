/* SPDX-License-Identifier: BSD-3-Clause */
/* timeline.h - the analyses that carry samples and named intervals into the database. */
#pragma once

#include "hpcprof/analysis.h"

extern const struct analysis samples_analysis, slices_analysis;
