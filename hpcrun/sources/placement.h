/* SPDX-License-Identifier: BSD-3-Clause */
/* placement.h - the CPUs that each thread may use, how long it waits for one, and how often it
 * moves. */
#pragma once

#include <stdint.h>

struct thread_placement {
    uint32_t last_cpu;
    _Atomic uint64_t samples, moves; /* between one sample and the next */
};

extern const struct part placement_part;
