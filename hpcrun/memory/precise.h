/* SPDX-License-Identifier: BSD-3-Clause */
/* precise.h - what the hardware says about a sampled access: PEBS and IBS through perf's data
 * source word, and SPE in its own packets.
 * Signals: safe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/measurement/data_format.h"

struct precise_source {
    enum data_source source;
    enum data_distance distance; /* unknown unless the hardware tells */
};

struct precise_source precise_decode(uint64_t data_src);

struct data_access {
    uint64_t addr; /* or 0 */
    bool is_precise;
    uint32_t latency; /* in cycles, or 0 */
    struct precise_source said;
};

/* The unread part of a circular buffer, whose size is a power of two. Any bytes may be in it. */
struct spe_trace {
    const unsigned char *bytes;
    uint64_t size, at, end;
};

struct spe_load {
    uint64_t pc;
    struct data_access access;
};

/* Gives the next load that was not merely speculative. False at the end. */
bool spe_next_load(struct spe_load *out, struct spe_trace *trace);
