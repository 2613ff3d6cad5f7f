/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/base/strtab.h"

#include "lib/base/hash.h"

uint32_t strtab_add(struct strtab *table, const char *text)
{
    if (!table->bytes.count)
        vec_push(&table->bytes, '\0');
    if (!*text)
        return 0;
    size_t size = strlen(text) + 1;
    uint64_t hash = hash_bytes(0, text, size);
    struct index_probe probe = index_probe(&table->index, hash);
    for (uint32_t offset; index_next(&table->index, &probe, &offset);)
        if (strcmp(table->bytes.at + offset, text) == 0)
            return offset;

    size_t offset = table->bytes.count;
    if (offset + size >= UINT32_MAX) {
        say("more than 4 GB of names; analyse fewer binaries at once");
        exit(2);
    }
    vec_reserve(&table->bytes, offset + size);
    memcpy(table->bytes.at + offset, text, size);
    table->bytes.count += size;
    index_add(&table->index, hash, (uint32_t)offset);
    return (uint32_t)offset;
}

void strtab_free(struct strtab *table)
{
    vec_free(&table->bytes);
    index_free(&table->index);
}
