/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/mpi/map.h"

#include <string.h>

#include "hpcrun/runtime/memory.h"

#define FIRST_SLOTS 256

static size_t size_of(const struct map *map)
{
    return map->slots ? ((size_t)map->mask + 1) * sizeof *map->slots : 0;
}

static bool grow(struct map *map)
{
    struct map old = *map;
    uint32_t slot_count = old.slots ? 2 * (old.mask + 1) : FIRST_SLOTS;
    struct map_slot *slots = memory_map_growth(slot_count * sizeof *slots);
    if (!slots)
        return false;
    *map = (struct map){slots, old.count, slot_count - 1};
    if (!old.slots)
        return true;
    for (uint32_t i = 0; i <= old.mask; i++)
        if (old.slots[i].value)
            *map_slot(map, old.slots[i].key) = old.slots[i];
    memory_unmap_growth(old.slots, size_of(&old));
    return true;
}

bool map_add(struct map *map, uint64_t key, void *value)
{
    if (map->count >= map->mask / 2 && !grow(map))
        return false;
    *map_slot(map, key) = (struct map_slot){key, value};
    map->count++;
    return true;
}

void *map_remove(struct map *map, uint64_t key)
{
    struct map_slot *slot = map->count ? map_slot(map, key) : NULL;
    void *value = slot ? slot->value : NULL;
    if (!value)
        return NULL;
    /* Later entries move back into the hole, unless that would put them before their home. */
    uint32_t hole = (uint32_t)(slot - map->slots), mask = map->mask;
    for (uint32_t at = (hole + 1) & mask; map->slots[at].value; at = (at + 1) & mask)
        if (((at - map_home(map, map->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    map->slots[hole].value = NULL;
    map->count--;
    return value;
}

void map_clear(struct map *map)
{
    if (map->count)
        memset(map->slots, 0, size_of(map));
    map->count = 0;
}
