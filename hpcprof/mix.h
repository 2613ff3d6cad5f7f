/* SPDX-License-Identifier: BSD-3-Clause */
/* mix.h - counts the vector, scalar and memory instructions in the body of each hot loop.
 * A compiler makes several copies of a loop, such as a vector one and its scalar remainder, which
 * are one loop in the profile. The copy with the most samples stands for it. */
#pragma once

#include "hpcprof/binaries.h"
#include "hpcstruct/elf_file.h"
#include "lib/isa/isa.h"

/* Fills in the table `loop_mix`. The contexts must be built. */
void mix_describe(struct profile *profile, const struct merged_tree *merged,
                  const struct binaries *binaries, const uint32_t *line_of_frame,
                  const struct options *options);

/* False if the file that ran cannot be read, which has been warned of already. */
bool mix_open_binary(struct elf_file *out, const struct binary *binary,
                     const struct options *options);

static inline const struct isa *mix_isa(const struct elf_file *file)
{
    return file->header.e_machine == EM_X86_64 ? &isa_x86_64 : &isa_aarch64;
}
