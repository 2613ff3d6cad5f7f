/* SPDX-License-Identifier: BSD-3-Clause */
/* path_cache.h - remembers the node that a walk from a hook led to. All zeros is an empty cache.
 * A walk is decided by its stack pointer and the words that it reads, so if those are unchanged it
 * need not be repeated. Comparing them takes a cycle each, as no read waits for another.
 * Owner:   the thread, inside the guard. */
#pragma once

#include "hpcrun/unwind/unwind.h"

struct path_cache {
    struct path_store *store;
    uint64_t missed_key; /* where the last path that was not found belongs */
    uint32_t used;       /* of the store's words */
    uint32_t unloads;    /* as it was when the store was cleared */
};

/* Whoever wraps dlclose sets this to 1, and adds 1 at each call. While it is 0, a path through a
 * library that was loaded late is not kept. */
extern _Atomic uint32_t path_cache_unloads;

/* The node, or 0. */
uint32_t path_cache_find(struct path_cache *cache, uint64_t sp);

/* After a miss: room for the trail of the walk, or NULL; then the node that it led to. */
struct unwind_trail *path_cache_begin(struct path_cache *cache);
void path_cache_keep(struct path_cache *cache, uint64_t sp, uint32_t node);

void path_cache_clear(struct path_cache *cache);
