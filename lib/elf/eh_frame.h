/* SPDX-License-Identifier: BSD-3-Clause */
/* eh_frame.h - finds the entries of ELF unwind tables. Allocates nothing; signal-safe.
 * It reads where each function starts and ends. libunwind interprets the rules. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/base/cursor.h"

/* The bytes of a 64-bit little-endian .eh_frame or .debug_frame section. */
struct eh_frame {
    const unsigned char *data;
    size_t size;
    uint64_t addr; /* of the section; results are in the same address space */
    bool is_debug_frame;
};

struct fde {
    uint64_t start_addr, size;
    uint64_t lsda_addr;                 /* the function's exception table, or 0 */
    struct cursor initial_rules, rules; /* the CIE's, and its own */
};

/* Reads the first sound FDE at or after `*offset`, which starts at 0, and steps past it. */
bool eh_frame_next(const struct eh_frame *section, size_t *offset, struct fde *out);

/* The sorted index in .eh_frame_hdr: pairs of 32-bit offsets from the start of that section. */
struct eh_frame_index {
    size_t offset, count;
};

/* False if the section has no index in the one encoding that linkers write. */
bool eh_frame_read_index(const void *header, size_t size, struct eh_frame_index *out);

/* The FDE of the last function that starts at or before `place`, or else the first. Both are
 * offsets from the header. */
int64_t eh_frame_search_index(const void *header, const struct eh_frame_index *index,
                              int64_t place);
