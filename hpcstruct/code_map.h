/* SPDX-License-Identifier: BSD-3-Clause */
/* code_map.h - divides a binary's code into parts: functions, their cold halves and linkage stubs.
 * Threads: read-only once built.
 * Holds:   parts are sorted and disjoint, and the file holds all their bytes. */
#pragma once

#include "hpcstruct/symbols.h"
#include "lib/isa/isa.h"

struct part {
    struct span span;
    const uint8_t *code;
    const char *symbol;   /* NULL if it has none */
    uint64_t lsda_addr;   /* its exception table, or 0 */
    uint64_t stub_target; /* of a stub: the function that this binary itself defines for it, or 0 */
    uint32_t hot, cold;   /* the other half of a split function, or NONE */
    bool hot_is_guess;    /* from the order of the unwind table; its jumps must confirm it */
    bool stub;
};

struct parts {
    VEC(struct part) list;
};

struct code_map {
    const struct elf_file *file;
    const struct isa *isa;
    VEC(struct span) sections; /* of code */
    struct symbols symbols;
    struct parts parts;
};

/* The map points into both files. `debug` may be closed. */
int code_map_build(struct code_map *out, const struct elf_file *binary,
                   const struct elf_file *debug, struct error *err);
void code_map_free(struct code_map *map);

/* An unnamed part over a span within one of the map's sections. */
struct part code_map_new_part(const struct code_map *map, struct span span);

/* NULL if no part holds the address. */
static inline const struct part *code_map_find(const struct code_map *map, uint64_t addr)
{
    uint32_t index = vec_find_span(&map->parts.list, addr);
    return index == NONE ? NULL : &map->parts.list.at[index];
}

static inline struct isa_insn part_decode(const struct code_map *map, const struct part *part,
                                          uint64_t addr)
{
    return map->isa->decode(part->code + (addr - part->span.start), part->span.end - addr, addr);
}

static inline struct isa_effect part_effect(const struct code_map *map, const struct part *part,
                                            uint64_t addr)
{
    return map->isa->effect(part->code + (addr - part->span.start), part->span.end - addr, addr);
}
