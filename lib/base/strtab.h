/* SPDX-License-Identifier: BSD-3-Clause */
/* strtab.h - strings stored once and named by their offset in one block, which can be written to a
 * file as it is. Offset 0 is the empty string. All zeros is an empty table. Not thread-safe. */
#pragma once

#include <stdint.h>

#include "lib/base/alloc.h"
#include "lib/base/index.h"

struct strtab {
    VEC(char) bytes;
    struct index index;
};

/* `text` must not point into the table. */
uint32_t strtab_add(struct strtab *table, const char *text);

/* Adds each of the strings that lie in these bytes, such as another table's. */
void strtab_add_all(struct strtab *table, const char *bytes, size_t size);

/* 0 if it is not there. Many threads may look at once. */
uint32_t strtab_find(const struct strtab *table, const char *text);

void strtab_free(struct strtab *table);

/* Valid until the next strtab_add. */
static inline const char *strtab_get(const struct strtab *table, uint32_t offset)
{
    return offset ? table->bytes.at + offset : "";
}
