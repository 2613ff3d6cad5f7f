/* SPDX-License-Identifier: BSD-3-Clause */
/* events.h - fills the tables `event`, of how each counter fared, and `formula`. */
#pragma once

#include "hpcprof/analysis.h"

extern const struct analysis events_analysis;
