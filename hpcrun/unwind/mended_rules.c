/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/unwind/mended_rules.h"

#include <string.h>

#include "hpcrun/arch/arch.h"

static bool find_fde(struct fde *out, const struct module *module,
                     const struct eh_frame_index *index, uint64_t addr)
{
    uint64_t header = module->eh_frame_hdr.start;
    uint64_t fde_addr =
        header + eh_frame_search_index((const void *)header, index, (int64_t)(addr - header));
    for (size_t i = 0; i < sizeof module->readable / sizeof *module->readable; i++) {
        struct span segment = module->readable[i];
        struct eh_frame section = {(const void *)segment.start, segment.end - segment.start,
                                   segment.start, false};
        size_t offset = fde_addr - segment.start;
        if (span_holds(segment, fde_addr))
            return eh_frame_next(&section, &offset, out);
    }
    return false;
}

bool mended_rules_make(struct mended_rules *out, const struct module *module,
                       const struct eh_frame_index *index, uint64_t addr)
{
    struct fde fde;
    if (!find_fde(&fde, module, index, addr))
        return false;
    for (size_t i = 0; i < 2; i++) {
        struct cursor rules = i ? fde.rules : fde.initial_rules;
        if (rules.left > sizeof out->parts[i].bytes)
            return false;
        out->parts[i].span = (struct span){(uint64_t)rules.at, (uint64_t)rules.at + rules.left};
        memcpy(out->parts[i].bytes, rules.at, rules.left);
        if (!arch_mend_rules(out->parts[i].bytes, rules.left, addr - fde.start_addr))
            return false;
    }
    return true;
}

void mended_rules_overlay(const struct mended_rules *rules, uint64_t addr, uint64_t *word)
{
    for (size_t i = 0; i < 2; i++) {
        struct span span = rules->parts[i].span;
        if (addr >= span.end || addr + sizeof *word <= span.start)
            continue;
        for (size_t byte = 0; byte < sizeof *word; byte++)
            if (span_holds(span, addr + byte))
                ((unsigned char *)word)[byte] = rules->parts[i].bytes[addr + byte - span.start];
    }
}
