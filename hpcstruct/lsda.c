/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/lsda.h"

#include <dwarf.h>

static uint64_t read_offset(struct cursor *sites, unsigned encoding)
{
    if (encoding == DW_EH_PE_uleb128)
        return cursor_uleb(sites);
    if (encoding != DW_EH_PE_udata4 && encoding != DW_EH_PE_sdata4)
        cursor_fail(sites);
    return cursor_uint(sites, 4);
}

void lsda_read(struct call_sites *out, struct cursor table, uint64_t function_addr)
{
    if (cursor_uint(&table, 1) != DW_EH_PE_omit) /* pads relative to somewhere else */
        return;
    if (cursor_uint(&table, 1) != DW_EH_PE_omit) /* the table of types */
        cursor_uleb(&table);
    unsigned encoding = cursor_uint(&table, 1);
    struct cursor sites = cursor_split(&table, cursor_uleb(&table));
    while (sites.left) {
        uint64_t start = function_addr + read_offset(&sites, encoding);
        uint64_t size = read_offset(&sites, encoding), pad = read_offset(&sites, encoding);
        cursor_uleb(&sites); /* the action */
        if (pad && !sites.failed)
            vec_push(&out->list, (struct call_site){{start, start + size}, function_addr + pad});
    }
}
