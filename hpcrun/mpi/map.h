/* SPDX-License-Identifier: BSD-3-Clause */
/* map.h - a hash table from a word to a pointer. All zeros is an empty one. One thread at a time.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map_slot {
    uint64_t key;
    void *value; /* NULL in a free slot */
};

struct map {
    struct map_slot *slots;
    uint32_t count, mask;
};

static inline uint32_t map_home(const struct map *map, uint64_t key)
{
    return (uint32_t)(key * 0x9e3779b97f4a7c15u >> 40) & map->mask;
}

static inline struct map_slot *map_slot(const struct map *map, uint64_t key)
{
    uint32_t at = map_home(map, key);
    while (map->slots[at].value && map->slots[at].key != key)
        at = (at + 1) & map->mask;
    return &map->slots[at];
}

static inline void *map_find(const struct map *map, uint64_t key)
{
    return map->count ? map_slot(map, key)->value : NULL;
}

/* The key must be new. False if memory is spent. */
bool map_add(struct map *map, uint64_t key, void *value);

/* Returns the value that was there, or NULL. */
void *map_remove(struct map *map, uint64_t key);

/* Keeps its memory. */
void map_clear(struct map *map);
