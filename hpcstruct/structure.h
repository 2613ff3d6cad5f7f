/* SPDX-License-Identifier: BSD-3-Clause */
/* structure.h - what each address of a binary belongs to: function, inlined calls, loops, line.
 * This is all that hpcprof sees of hpcstruct. Addresses are the ELF file's own, before relocation.
 * Names and files are offsets into `strings`; 0, like line 0, means unknown. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "lib/base/strtab.h"

#define SCOPE_NONE UINT32_MAX

enum scope_kind {
    SCOPE_FUNCTION,
    SCOPE_INLINE,
    SCOPE_LOOP,
};

struct scope {
    uint64_t entry_addr; /* of a function or loop */
    uint32_t parent;     /* a lower index; SCOPE_NONE exactly for a function */
    enum scope_kind kind;
    uint32_t name; /* demangled and bare: qualified, with no parameters, module or clone suffix */
    uint32_t link_name;            /* a function's symbol; an inlined one's, if DWARF gives it */
    uint32_t file, line;           /* where it is defined; for a loop, its `for` or `do` */
    uint32_t call_file, call_line; /* of an inlined call */
};

/* Instructions of one line in one scope. */
struct statement {
    uint64_t start_addr, end_addr;
    uint32_t scope; /* the innermost */
    uint32_t file, line;
};

struct structure {
    VEC(struct scope) scopes;
    VEC(struct statement) statements; /* by address, not overlapping */
    struct strtab strings;
    uint32_t build_id;    /* hexadecimal; unknown for a file that HPCToolkit wrote */
    VEC(char *) warnings; /* such as debug information that could not be read, for main to say */
};

struct structure_request {
    const char *path;          /* the file to read */
    const char *original_path; /* where it ran, for finding its debug files; NULL means `path` */
    const char *build_id;      /* hexadecimal; if set, a file with another one is an error */
    /* Only the functions that hold these sorted addresses are needed; NULL means all. */
    const uint64_t *addrs;
    size_t addr_count;
    int jobs;              /* threads, at least 1 */
    const char *cache_dir; /* NULL for no cache */
};

/* Several binaries may be recovered at once, on different threads. The result does not depend on
 * `jobs` or on the cache. On failure nothing is left to free. */
int structure_recover(struct structure *out, const struct structure_request *request,
                      struct error *err);

/* Reads a .hpcstruct file. `*module_path` is the binary that it describes; the caller frees it. */
int structure_read_xml(struct structure *out, char **module_path, const char *path,
                       struct error *err);

/* A shared library's functions get its name after theirs. The caller checks the stream. */
void structure_write_xml(FILE *out, const struct structure *structure, const char *module_path,
                         bool indent);

/* NULL if no function holds the address. */
const struct statement *structure_find(const struct structure *structure, uint64_t file_addr);

void structure_free(struct structure *structure);

/* The cache that the environment names, or NULL if it names none. The caller frees it. */
char *structure_default_cache_dir(void);
