/* SPDX-License-Identifier: BSD-3-Clause */
/* analyse.h - recovers functions from a binary, in parallel, with no cache. */
#pragma once

#include "hpcstruct/debug_files.h"
#include "hpcstruct/merge.h"

/* Appends pieces that hold the functions of `request->addrs`. What could not be read becomes a
 * warning in `notes`. */
int analyse_binary(struct pieces *out, const struct elf_file *binary,
                   const struct debug_files *files, const struct structure_request *request,
                   struct structure *notes, struct error *err);
