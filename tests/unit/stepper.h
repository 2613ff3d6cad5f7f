/* SPDX-License-Identifier: BSD-3-Clause */
/* stepper.h - runs code one instruction at a time, and knows its true stack by watching the calls
 * and returns. */
#pragma once

#include "hpcrun/arch/arch.h"

#define STEPPER_MAX_DEPTH 256

struct step {
    struct registers registers;
    uint64_t return_addrs[STEPPER_MAX_DEPTH]; /* of the calls made so far, the outermost first */
    size_t depth;
};

/* Call first. On a CPU that cannot step itself, it returns in a child that the parent traces. */
void stepper_start(void);

/* `observe` is called in a signal handler, before each instruction. */
void stepper_run(void (*work)(void), void (*observe)(const struct step *));
