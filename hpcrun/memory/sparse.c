/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/memory/sparse.h"

#include "hpcrun/runtime/memory.h"

static void *reach_level(void *_Atomic *link, size_t item_size)
{
    void *level = *link, *none = NULL;
    if (level)
        return level;
    level = memory_map(SPARSE_WIDTH * item_size);
    if (level && !atomic_compare_exchange_strong(link, &none, level))
        memory_unmap(level, SPARSE_WIDTH * item_size);
    return *link;
}

void *sparse_reach(struct sparse *array, uint64_t index, size_t item_size)
{
    void *_Atomic *link = &array->top;
    for (int shift = 2 * SPARSE_LEVEL_BITS; shift; shift -= SPARSE_LEVEL_BITS) {
        void *_Atomic *links = reach_level(link, sizeof *link);
        if (!links)
            return NULL;
        link = &links[(index >> shift) % SPARSE_WIDTH];
    }
    char *items = reach_level(link, item_size);
    return items ? items + index % SPARSE_WIDTH * item_size : NULL;
}
