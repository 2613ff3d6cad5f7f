/* SPDX-License-Identifier: BSD-3-Clause */
/* elf_file.h - a mapped 64-bit little-endian ELF file. All zeros is a closed one.
 * Threads: `elf` belongs to the opener; everything else may be read by many.
 * Holds:   every cursor lies within the file, whatever its headers claim. */
#pragma once

#include <gelf.h>

#include "lib/base/alloc.h"
#include "lib/base/cursor.h"
#include "lib/base/files.h"

struct elf_section {
    const char *name;
    GElf_Shdr header;
    struct cursor bytes; /* empty if the file does not hold them */
};

struct elf_file {
    char *path;
    char *build_id; /* hexadecimal; "" if it has none */
    struct mapping mapping;
    Elf *elf;
    GElf_Ehdr header;
    VEC(struct elf_section) sections; /* by their index in the file */
    VEC(GElf_Phdr) segments;          /* the loaded ones */
    bool cut_short;
};

/* The error names the path. */
int elf_file_open(struct elf_file *out, const char *path, struct error *err);
void elf_file_close(struct elf_file *file);

/* NULL unless there is such a section with contents. */
const struct elf_section *elf_file_section(const struct elf_file *file, const char *name);

/* Likewise for .debug_SUFFIX, under that name or the older .zdebug_SUFFIX. */
const struct elf_section *elf_file_debug_section(const struct elf_file *file, const char *suffix);

/* The bytes loaded at an address, up to the end of their segment. */
struct cursor elf_file_bytes_at(const struct elf_file *file, uint64_t addr);

/* The caller frees it. */
char *elf_build_id_text(const void *bytes, size_t size);
