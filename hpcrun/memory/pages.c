/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/memory/pages.h"

#include <string.h>

#include "hpcrun/runtime/proc.h"
#include "hpcrun/runtime/process.h"

#define WORD_BITS 64
#define PAGES_PER_CALL 4096

unsigned pages_numa_node_count;

static struct sparse known; /* a bit for each page */
static unsigned page_bits;

/* The file lists numbers and ranges of numbers, such as "0-3,8". */
static unsigned count_numa_nodes(void)
{
    char text[1024];
    proc_read("/sys/devices/system/node/online", text, sizeof text);
    unsigned count = 0, number = 0, first = 0;
    bool in_range = false;
    for (const char *at = text; *at; at++) {
        if (*at >= '0' && *at <= '9') {
            number = 10 * number + (unsigned)(*at - '0');
            continue;
        }
        count += in_range ? number - first : 1;
        in_range = *at == '-';
        first = number;
        number = 0;
    }
    return count ?: 1;
}

void pages_start(void)
{
    page_bits = (unsigned)__builtin_ctz(process.settings.page_size);
    pages_numa_node_count = count_numa_nodes();
}

void pages_after_fork(void)
{
    known.top = NULL;
}

bool pages_note(uint64_t addr)
{
    uint64_t page = addr >> page_bits, bit = 1ull << page % WORD_BITS;
    _Atomic uint64_t *word = sparse_reach(&known, page / WORD_BITS, sizeof *word);
    return word && !(*word & bit) && !(atomic_fetch_or(word, bit) & bit);
}

void pages_forget(const struct range *range)
{
    uint64_t page = range->start >> page_bits, last = (range->start + range->size - 1) >> page_bits;
    while (page <= last) {
        _Atomic uint64_t *word = sparse_at(&known, page / WORD_BITS, sizeof *word);
        uint64_t mask = UINT64_MAX << page % WORD_BITS;
        if (page / WORD_BITS == last / WORD_BITS)
            mask &= UINT64_MAX >> (WORD_BITS - 1 - last % WORD_BITS);
        if (word && *word & mask)
            *word &= ~mask;
        page = (page | (word ? WORD_BITS - 1 : WORD_BITS * SPARSE_WIDTH - 1)) + 1;
    }
}

uint64_t pages_resident(const struct range *range, bool note)
{
    uint64_t page = range->start >> page_bits, resident = 0;
    uint64_t end = ((range->start + range->size - 1) >> page_bits) + 1;
    for (uint64_t count; page < end; page += count) {
        unsigned char flags[PAGES_PER_CALL];
        count = end - page < PAGES_PER_CALL ? end - page : PAGES_PER_CALL;
        memset(flags, 0, count);
        sys(SYS_mincore, page << page_bits, count << page_bits, flags);
        for (uint64_t i = 0; i < count; i++) {
            resident += flags[i] & 1;
            if (note && flags[i] & 1)
                pages_note((page + i) << page_bits);
        }
    }
    return resident;
}

void pages_locate(int *nodes, const uint64_t *addrs, size_t count)
{
    memset(nodes, 0, count * sizeof *nodes);
    if (pages_numa_node_count == 1)
        return;
    bool answered = sys(SYS_move_pages, 0, count, addrs, NULL, nodes, 0) == 0;
    for (size_t i = 0; i < count; i++)
        if (!answered || nodes[i] < 0)
            nodes[i] = NUMA_UNKNOWN;
}
