/* SPDX-License-Identifier: BSD-3-Clause */
/* functions.h - chooses the functions to recover, each with its cold part. */
#pragma once

#include "hpcstruct/code_map.h"

struct function {
    uint64_t entry_addr;
    const struct part *hot;
    const struct part *cold; /* or NULL */
};

struct functions {
    VEC(struct function) list; /* by entry */
    struct parts gap_parts;    /* those that are not the map's */
};

/* Those that hold one of the sorted addresses; NULL means all. */
void functions_choose(struct functions *out, const struct code_map *map, const uint64_t *addrs,
                      size_t addr_count, int jobs);
void functions_free(struct functions *functions);

/* NULL if the address is outside the function. */
static inline const struct part *function_part_at(const struct function *function, uint64_t addr)
{
    if (span_holds(function->hot->span, addr))
        return function->hot;
    return function->cold && span_holds(function->cold->span, addr) ? function->cold : NULL;
}
