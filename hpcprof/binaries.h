/* SPDX-License-Identifier: BSD-3-Clause */
/* binaries.h - the structure of the code that was sampled. A binary that is missing, changed or
 * damaged gets an empty structure and a warning, and costs nothing but its own names. */
#pragma once

#include "hpcprof/merge.h"
#include "hpcstruct/elf_file.h"
#include "hpcstruct/structure.h"
#include "lib/isa/isa.h"

struct binary {
    const struct measurement_module *module;
    INTERNED(uint64_t) addrs; /* of all its frames, sorted */
    struct structure structure;
    bool is_given;      /* the structure came from a file */
    const char *fault;  /* the name of a quality row, if it has no structure */
    char *fault_reason; /* with that */
};

struct binaries {
    VEC(struct binary) list; /* the modules that have frames, in a fixed order */
    uint32_t *of_module;     /* a merged module's position in the list */
};

/* Fails only if a structure file that the user named cannot be read. Free the result in any case.
 */
int binaries_analyse(struct binaries *out, struct profile *profile, const struct inputs *inputs,
                     const struct merged_tree *merged, const struct options *options,
                     struct error *err);
void binaries_free(struct binaries *binaries);

/* Each is false if the file that ran cannot be read, which binaries_analyse warns of. */
bool binary_open(struct elf_file *out, const struct binary *binary, const struct options *options);
bool binary_open_module(struct elf_file *out, const struct measurement_module *module,
                        const struct path_rules *rules);

static inline const struct isa *binary_isa(const struct elf_file *file)
{
    return file->header.e_machine == EM_X86_64 ? &isa_x86_64 : &isa_aarch64;
}
