/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/base/strtab.h"

#include "lib/base/hash.h"

static uint32_t search(const struct strtab *table, const char *text, uint64_t hash)
{
    struct index_probe probe = index_probe(&table->index, hash);
    for (uint32_t offset; index_next(&table->index, &probe, &offset);)
        if (strcmp(table->bytes.at + offset, text) == 0)
            return offset;
    return 0;
}

uint32_t strtab_find(const struct strtab *table, const char *text)
{
    return search(table, text, hash_bytes(0, text, strlen(text) + 1));
}

uint32_t strtab_add(struct strtab *table, const char *text)
{
    if (!table->bytes.count)
        vec_push(&table->bytes, '\0');
    if (!*text)
        return 0;
    size_t size = strlen(text) + 1;
    uint64_t hash = hash_bytes(0, text, size);
    uint32_t known = search(table, text, hash);
    if (known)
        return known;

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

void strtab_add_all(struct strtab *table, const char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += strlen(bytes + at) + 1)
        strtab_add(table, bytes + at);
}

void strtab_free(struct strtab *table)
{
    vec_free(&table->bytes);
    index_free(&table->index);
}
