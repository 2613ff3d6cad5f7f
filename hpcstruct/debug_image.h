/* SPDX-License-Identifier: BSD-3-Clause */
/* debug_image.h - a view of an ELF file that shows libdw only the sections that we read, inflated.
 * Left to itself, libdw inflates every debug section, with zlib, once for each handle.
 * Threads: read-only once made; each thread opens its own handle on it. All zeros is no image. */
#pragma once

#include "hpcstruct/elf_file.h"

struct debug_image {
    char *data;
    size_t size;
    struct cursor line, line_str, str; /* .debug_line and the strings that it refers to */
};

int debug_image_make(struct debug_image *out, const struct elf_file *file, int jobs,
                     struct error *err);
void debug_image_free(struct debug_image *image);
