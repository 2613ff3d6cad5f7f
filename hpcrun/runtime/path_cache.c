/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/runtime/path_cache.h"

#include "hpcrun/runtime/memory.h"
#include "lib/base/hash.h"

#define SLOT_COUNT 8192
#define STORE_WORDS (128 * 1024)
#define MAX_PROBES 12

struct path {
    uint64_t key, sp, node;
    struct unwind_trail trail; /* cut off after its last word */
};

struct path_store {
    uint32_t slots[SLOT_COUNT]; /* where a path starts among the words, plus 1 */
    uint64_t words[STORE_WORDS + sizeof(struct path) / sizeof(uint64_t)];
};

_Atomic uint32_t path_cache_unloads;

static struct path *path_at(const struct path_cache *cache, uint32_t position)
{
    return (struct path *)&cache->store->words[position];
}

void path_cache_clear(struct path_cache *cache)
{
    if (cache->used)
        memset(cache->store->slots, 0, sizeof cache->store->slots);
    cache->used = 0;
    cache->unloads = path_cache_unloads;
}

/* Many paths share a stack pointer. Each is filed under the word in which it first differs from
 * the one that it was compared with before. */
uint32_t path_cache_find(struct path_cache *cache, uint64_t sp)
{
    if (cache->unloads != atomic_load_explicit(&path_cache_unloads, memory_order_relaxed) ||
        cache->used >= STORE_WORDS)
        path_cache_clear(cache);
    uint64_t key = hash_mix(0, sp);
    for (int probes = 0; cache->used && probes < MAX_PROBES; probes++) {
        uint32_t slot = cache->store->slots[key % SLOT_COUNT];
        const struct path *path = slot ? path_at(cache, slot - 1) : NULL;
        if (!path || path->key != key || path->sp != sp)
            break;
        const struct unwind_word *word = path->trail.words, *end = word + path->trail.count;
        while (word < end && *word->addr == word->value)
            word++;
        if (word == end)
            return (uint32_t)path->node;
        key = hash_mix(key, *word->addr);
    }
    cache->missed_key = key;
    return 0;
}

struct unwind_trail *path_cache_begin(struct path_cache *cache)
{
    cache->store = cache->store ?: memory_map_growth(sizeof *cache->store);
    return cache->store ? &path_at(cache, cache->used)->trail : NULL;
}

void path_cache_keep(struct path_cache *cache, uint64_t sp, uint32_t node)
{
    struct path *path = path_at(cache, cache->used);
    if (!node || path->trail.is_broken || (path->trail.has_late_module && !cache->unloads))
        return;
    path->key = cache->missed_key;
    path->sp = sp;
    path->node = node;
    cache->store->slots[path->key % SLOT_COUNT] = cache->used + 1;
    cache->used =
        (uint32_t)((uint64_t *)&path->trail.words[path->trail.count] - cache->store->words);
}
