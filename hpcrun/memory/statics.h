/* SPDX-License-Identifier: BSD-3-Clause */
/* statics.h - finds what an address belongs to, learning of static variables as they are met.
 * Signals: safe, with signals blocked, on the runtime's stack. */
#pragma once

#include "hpcrun/memory/ranges.h"
#include "hpcrun/unwind/module.h"

/* The range that holds the address. If there is none, `*module` is the binary that it lies in, or
 * NULL: a variable smaller than RANGE_MIN_SIZE has no range, and hpcprof finds it by address. */
struct range *statics_find_range(uint64_t addr, const struct module **module);

void statics_after_fork(void);
