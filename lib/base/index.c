/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/base/index.h"

#include "lib/base/alloc.h"

static void place(struct index *index, struct index_slot slot)
{
    size_t position = index_probe(index, slot.hash).position;
    while (index->slots[position].id_plus_one)
        position = (position + 1) & (index->capacity - 1);
    index->slots[position] = slot;
}

static void grow(struct index *index)
{
    struct index old = *index;
    index->capacity = old.capacity ? 2 * old.capacity : 64;
    index->slots = alloc_zeroed(index->capacity, sizeof *index->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].id_plus_one)
            place(index, old.slots[i]);
    free(old.slots);
}

void index_add(struct index *index, uint64_t hash, uint32_t id)
{
    if (3 * ++index->count > 2 * index->capacity)
        grow(index);
    place(index, (struct index_slot){(uint32_t)hash, id + 1});
}

void index_free(struct index *index)
{
    free(index->slots);
    *index = (struct index){0};
}
