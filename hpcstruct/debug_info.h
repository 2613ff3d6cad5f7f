/* SPDX-License-Identifier: BSD-3-Clause */
/* debug_info.h - a binary's DWARF, and which of its units describes an address.
 * Threads: read-only once opened. libdw is not thread-safe, so each worker has a handle. */
#pragma once

#include <elfutils/libdw.h>

#include "hpcstruct/code_map.h"
#include "hpcstruct/debug_files.h"
#include "hpcstruct/debug_image.h"

#define NO_UNIT UINT64_MAX

struct unit_range {
    struct span span;
    uint64_t unit_offset; /* of the unit's own DIE */
};

struct debug_info {
    const struct code_map *map;
    struct debug_image image, shared_image;
    VEC(struct unit_range) ranges; /* sorted and disjoint; none if there is no DWARF */
};

/* All zeros is a closed one. */
struct debug_handle {
    Elf *elf, *shared_elf;
    Dwarf *dwarf, *shared;
};

/* On failure, what could be read is still usable, and must be closed. */
int debug_info_open(struct debug_info *out, const struct code_map *map,
                    const struct debug_files *files, int jobs, struct error *err);
void debug_info_close(struct debug_info *info);

/* NO_UNIT if there is none. */
uint64_t debug_info_unit_at(const struct debug_info *info, uint64_t addr);

/* `dwarf` is NULL on failure. */
void debug_handle_open(struct debug_handle *out, const struct debug_info *info);
void debug_handle_close(struct debug_handle *handle);
