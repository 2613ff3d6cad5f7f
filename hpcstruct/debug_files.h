/* SPDX-License-Identifier: BSD-3-Clause */
/* debug_files.h - finds the files that hold a binary's debug information.
 * A file is used only if its build id, or failing that its checksum, proves that it belongs. */
#pragma once

#include "hpcstruct/elf_file.h"
#include "hpcstruct/structure.h"

/* Each is closed if there is none. */
struct debug_files {
    struct elf_file separate;
    struct elf_file shared; /* what dwz moved out of several binaries */
};

/* `original_path` is where the binary ran. Files that were refused become warnings in `notes`. */
void debug_files_find(struct debug_files *out, const struct elf_file *binary,
                      const char *original_path, struct structure *notes);
void debug_files_close(struct debug_files *files);
