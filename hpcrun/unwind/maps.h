/* SPDX-License-Identifier: BSD-3-Clause */
/* maps.h - asks the kernel what is mapped at an address. Signal-safe; reads /proc. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct map_entry {
    uint64_t start, end, file_offset, inode;
    uint64_t header_addr; /* the nearest mapping of the same file's first page, or 0 */
    bool executable;
    char path[PATH_MAX];
};

bool maps_find(struct map_entry *out, uint64_t addr);
