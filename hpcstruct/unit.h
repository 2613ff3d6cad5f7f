/* SPDX-License-Identifier: BSD-3-Clause */
/* unit.h - one compilation unit's functions and lines, in the strings of the new structure. */
#pragma once

#include "hpcstruct/debug_info.h"
#include "hpcstruct/die_tree.h"
#include "hpcstruct/line_table.h"

/* What DWARF says of a function. */
struct definition {
    uint32_t name, link_name, file, line;
};

struct unit_files {
    Dwarf_CU *unit;
    struct line_table table;
    uint32_t *paths; /* of each file; NONE until first needed */
};

struct unit_function {
    struct span span; /* one of its ranges */
    Dwarf_Die die;
};

struct unit_host {
    Dwarf_Die die;
    uint32_t file, line; /* once `hosts_located` */
};

struct unit {
    const struct debug_info *info;
    const struct debug_handle *handle;
    struct strtab *strings;
    Dwarf_Die root;
    VEC(struct unit_files) files;        /* its own first, then those of units that it refers to */
    VEC(struct unit_function) functions; /* by address */
    VEC(struct unit_host) hosts;         /* every function with a body, inlined or not */
    bool searched_types, hosts_located;
    INTERNED(const void *) inlined;     /* the DIEs of functions that were asked about */
    VEC(struct definition) definitions; /* of each */
    struct die_tree tree;
    bool damaged;
    const char *missing_file; /* of a split unit that was not found, or is of another build */
};

/* Always succeeds; a unit that cannot be read is empty and `damaged`. */
void unit_open(struct unit *out, const struct debug_info *info, const struct debug_handle *handle,
               uint64_t offset, struct strtab *strings);
void unit_close(struct unit *unit);

bool unit_find_function(struct unit *unit, uint64_t entry_addr, Dwarf_Die *out);

/* The path of a file of the unit's own line table. */
uint32_t unit_path(struct unit *unit, uint64_t file);

/* Of an out-of-line function, whose `symbol` may be NULL. */
struct definition unit_define_function(struct unit *unit, Dwarf_Die *die, const char *symbol);

/* Of the function that a DW_TAG_inlined_subroutine is a copy of. */
struct definition unit_define_inlined(struct unit *unit, Dwarf_Die *call);

static inline const struct line_table *unit_lines(const struct unit *unit)
{
    return &unit->files.at[0].table;
}
