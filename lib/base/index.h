/* SPDX-License-Identifier: BSD-3-Clause */
/* index.h - a hash index over items that the caller keeps in an array of its own.
 * All zeros is an empty index. One writer, or many readers.
 *
 *     struct index_probe probe = index_probe(&index, hash);
 *     for (uint32_t id; index_next(&index, &probe, &id);)
 *         if (same(items[id], wanted))
 *             return id;
 *     index_add(&index, hash, new_id);
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct index_slot {
    uint32_t hash, id_plus_one;
};

struct index {
    struct index_slot *slots;
    size_t count, capacity;
};

struct index_probe {
    uint32_t hash;
    size_t position;
};

static inline struct index_probe index_probe(const struct index *index, uint64_t hash)
{
    return (struct index_probe){(uint32_t)hash, (uint32_t)hash & (index->capacity - 1)};
}

/* Gives the next item that may have the probe's hash. */
static inline bool index_next(const struct index *index, struct index_probe *probe, uint32_t *id)
{
    while (index->capacity && index->slots[probe->position].id_plus_one) {
        struct index_slot slot = index->slots[probe->position];
        probe->position = (probe->position + 1) & (index->capacity - 1);
        if (slot.hash == probe->hash) {
            *id = slot.id_plus_one - 1;
            return true;
        }
    }
    return false;
}

void index_add(struct index *index, uint64_t hash, uint32_t id);
void index_free(struct index *index);
