/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/runtime/memory.h"

#include <sys/mman.h>

#include "hpcrun/runtime/message.h"
#include "hpcrun/runtime/sys.h"

#define GROWTH_BUDGET ((size_t)1 << 30)

static atomic_size_t grown;

static void *refuse(void)
{
    static atomic_bool said;
    if (!atomic_exchange(&said, true))
        message("out of memory: new call paths are no longer measured; the program runs on", NULL);
    return NULL;
}

void *memory_map(size_t size)
{
    long block = sys(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (block < 0)
        return refuse();
    sys(SYS_madvise, block, size, MADV_NOHUGEPAGE); /* most of it is never touched */
    return (void *)block;
}

void memory_unmap(void *block, size_t size)
{
    sys(SYS_munmap, block, size);
}

void *memory_map_growth(size_t size)
{
    void *block = atomic_load(&grown) + size <= GROWTH_BUDGET ? memory_map(size) : refuse();
    if (block)
        atomic_fetch_add(&grown, size);
    return block;
}

void memory_unmap_growth(void *block, size_t size)
{
    memory_unmap(block, size);
    atomic_fetch_sub(&grown, size);
}

void *chunks_reach(struct chunks *chunks, uint32_t index, size_t item_size)
{
    unsigned chunk = chunk_of(index);
    if (!chunks->chunk[chunk])
        chunks->chunk[chunk] = memory_map_growth(item_size << (chunk + FIRST_CHUNK_LOG));
    return chunks->chunk[chunk] ? chunks_at(chunks, index, item_size) : NULL;
}
