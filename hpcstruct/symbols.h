/* SPDX-License-Identifier: BSD-3-Clause */
/* symbols.h - the symbols of code, one for each address. Names point into the files. */
#pragma once

#include "hpcstruct/elf_file.h"
#include "hpcstruct/span.h"

struct symbol {
    uint64_t addr, size;
    const char *name;
    uint64_t hot_addr; /* for a ".cold" part, its function; otherwise 0 */
    uint32_t source; /* counts the source files of the table, which tells static functions apart */
    bool local, function, resolver;
};

struct symbols {
    VEC(struct symbol) list; /* by address */
};

/* Reads the fullest table that either file has; `debug` may be closed. */
void symbols_read(struct symbols *out, const struct elf_file *binary, const struct elf_file *debug);

/* One entry of a symbol table, or "" for its name if there is none. */
const char *symbols_entry(Elf64_Sym *out, const struct elf_file *file, size_t table_index,
                          size_t index);
