/* SPDX-License-Identifier: BSD-3-Clause */
/* openmp.h - completes the waits of OpenMP's threads, and makes their blame add up to them. */
#pragma once

#include "hpcprof/analysis.h"

extern const struct analysis openmp_analysis;
