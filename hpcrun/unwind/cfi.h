/* SPDX-License-Identifier: BSD-3-Clause */
/* cfi.h - has libunwind work out the rule at an address from a module's unwind tables.
 * Threads: any, one at a time.
 * Signals: safe, but for cfi_start. They must all be blocked.
 * Cost:    several microseconds, so site.c keeps the results. */
#pragma once

#include "hpcrun/unwind/module.h"
#include "hpcrun/unwind/rule.h"

enum cfi_result {
    CFI_FOUND,
    CFI_NONE,
    CFI_BUSY, /* try again later */
};

/* Returns NULL, or why libunwind could not be loaded. Call before any other thread exists. */
const char *cfi_start(void);

enum cfi_result cfi_rule(struct rule *out, uint64_t *function_start, const struct module *module,
                         uint64_t addr);

/* A child must not inherit libunwind's own mutex while it is held. */
void cfi_before_fork(void);
void cfi_after_fork(bool in_child);
