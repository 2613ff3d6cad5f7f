/* SPDX-License-Identifier: BSD-3-Clause */
/* precise.h - what PEBS, IBS or SPE say about a sampled access, from perf's data source word.
 * Signals: safe. */
#pragma once

#include "lib/measurement/data_format.h"
#include <stdint.h>

struct precise_source {
    enum data_source source;
    enum data_distance distance; /* unknown unless the hardware tells */
};

struct precise_source precise_decode(uint64_t data_src);
