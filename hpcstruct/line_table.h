/* SPDX-License-Identifier: BSD-3-Clause */
/* line_table.h - one unit's DWARF line table, versions 2 to 5.
 * libdw's reader mixes in the rows of functions that the linker discarded, which then claim the
 * lowest addresses of a position-independent binary. It also keeps every table that it has read. */
#pragma once

#include "hpcstruct/debug_image.h"
#include "hpcstruct/span.h"

struct line_row {
    uint64_t addr;
    uint32_t file; /* NONE where a sequence ends */
    uint32_t line;
};

struct line_file {
    const char *name;
    uint64_t directory;
};

/* Points into the image. All zeros is an empty one. */
struct line_table {
    VEC(const char *) directories;
    VEC(struct line_file) files;
    VEC(struct line_row) rows; /* by address, one for each */
    struct cursor program, operand_counts;
    uint8_t address_step, line_range, opcode_base;
    int8_t line_base;
};

/* Reads the names of the files. False if the table is damaged; free it in either case. */
bool line_table_open(struct line_table *out, const struct debug_image *image, uint64_t offset,
                     const char *unit_directory);
bool line_table_read_rows(struct line_table *table);
void line_table_free(struct line_table *table);

/* With no "." or ".." that can be left out; NULL if there is no such file. The caller frees it. */
char *line_table_path(const struct line_table *table, uint64_t file);
