/* SPDX-License-Identifier: BSD-3-Clause */
/* Each tier cuts the address space into granules, 16 times as large as those of the tier below. A
 * range goes in the highest tier whose granule it fills, so a granule meets at most two: one that
 * starts in it, and one that comes from before. */
#include "hpcrun/memory/ranges.h"

#define TIER_COUNT 8
#define TIER_BITS 4
#define FIRST_GRANULE_BITS 12
#define ADDR_BITS 48

struct cell {
    struct range starting;
    uint32_t back; /* how many granules earlier the other one starts; it may have ended */
};

static struct sparse cells;
static _Atomic uint32_t tiers_in_use;

static unsigned granule_bits(unsigned tier)
{
    return FIRST_GRANULE_BITS + tier * TIER_BITS;
}

static uint64_t cell_index(unsigned tier, uint64_t addr)
{
    uint64_t granule = addr % (1ull << ADDR_BITS) >> granule_bits(tier);
    return (uint64_t)tier << (ADDR_BITS - FIRST_GRANULE_BITS) | granule;
}

struct range *ranges_add(uint64_t start, uint64_t size, uint32_t origin)
{
    unsigned tier = 0;
    while (tier + 1 < TIER_COUNT && size >> granule_bits(tier + 1))
        tier++;
    uint64_t first = cell_index(tier, start), last = cell_index(tier, start + size - 1);
    struct cell *head = sparse_reach(&cells, first, sizeof *head);
    for (uint64_t index = first + 1; head && index <= last; index++) {
        struct cell *cell = sparse_reach(&cells, index, sizeof *cell);
        if (!cell)
            return NULL;
        cell->back = (uint32_t)(index - first);
    }
    if (!head)
        return NULL;
    if (!(tiers_in_use >> tier & 1))
        tiers_in_use |= 1u << tier;
    struct range *range = &head->starting;
    range->start = start;
    range->origin = origin;
    range->counts_unseen = false;
    atomic_store_explicit(&range->known_pages, 0, memory_order_relaxed);
    atomic_store_explicit(&range->size, size, memory_order_release);
    return range;
}

struct range *ranges_find(uint64_t addr)
{
    for (uint32_t tiers = tiers_in_use; tiers; tiers &= tiers - 1) {
        uint64_t index = cell_index((unsigned)__builtin_ctz(tiers), addr);
        struct cell *cell = sparse_at(&cells, index, sizeof *cell);
        if (cell && !range_holds(&cell->starting, addr))
            cell = cell->back ? sparse_at(&cells, index - cell->back, sizeof *cell) : NULL;
        if (cell && range_holds(&cell->starting, addr))
            return &cell->starting;
    }
    return NULL;
}

void ranges_visit(void (*visit)(struct range *range))
{
    /* The first tier's ranges are too small for any visitor. */
    for (unsigned tier = 1; tier < TIER_COUNT; tier++) {
        uint64_t index = cell_index(tier, 0), last = cell_index(tier, UINT64_MAX);
        for (; tiers_in_use >> tier & 1 && index <= last; index = sparse_skip(&cells, index)) {
            struct cell *leaf = sparse_at(&cells, index, sizeof *leaf);
            for (unsigned i = 0; leaf && i < SPARSE_WIDTH; i++)
                if (leaf[i].starting.size)
                    visit(&leaf[i].starting);
        }
    }
}

void ranges_after_fork(void)
{
    cells.top = NULL;
    tiers_in_use = 0;
}
