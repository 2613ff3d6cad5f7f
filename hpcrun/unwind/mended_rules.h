/* SPDX-License-Identifier: BSD-3-Clause */
/* mended_rules.h - one function's unwind rules as arch_mend_rules leaves them, to be shown to
 * libunwind in place of those in memory. Built only where ARCH_MENDS_RULES. Signal-safe. */
#pragma once

#include "hpcrun/unwind/module.h"
#include "lib/elf/eh_frame.h"

struct mended_rules {
    struct {
        struct span span;
        unsigned char bytes[32 * 1024];
    } parts[2]; /* from the CIE, and from the FDE */
};

/* False if the function at `addr` has no rules, too many, or wrong ones. */
bool mended_rules_make(struct mended_rules *out, const struct module *module,
                       const struct eh_frame_index *index, uint64_t addr);

/* Corrects a word that was read from `addr`. */
void mended_rules_overlay(const struct mended_rules *rules, uint64_t addr, uint64_t *word);
