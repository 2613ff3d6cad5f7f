/* SPDX-License-Identifier: BSD-3-Clause */
/* The malloc family and the mapping calls. Each passes its arguments on as they are, and one that
 * is not tracked ends in a tail call. Functions such as strdup and reallocarray, the usual operator
 * new and Fortran's allocate all arrive here. */
#include <stdarg.h>

#include "hpcrun/memory/allocator.h"
#include "hpcrun/memory/heap.h"
#include "hpcrun/runtime/real.h"

#define SLOW __attribute__((noinline)) static

/* The body of a slow path: `call` gives a block of `size` bytes, or NULL. */
#define TRACK(size, call)                                                                          \
    uint64_t weight = heap_choose(size);                                                           \
    struct origin *origin = weight ? heap_begin(DATA_HEAP, size) : NULL;                           \
    if (!origin)                                                                                   \
        return allocator_is_ready() ? (call) : NULL;                                               \
    void *result = (call);                                                                         \
    heap_add(origin, result, size, weight);                                                        \
    return result

/* Nothing passes before the runtime has started, so the quick paths know the allocator. */
#define ALLOCATING_HOOK(name, parameters, arguments, size)                                         \
    SLOW void *track_##name parameters                                                             \
    {                                                                                              \
        TRACK(size, allocator.name arguments);                                                     \
    }                                                                                              \
    HOOK void *name parameters                                                                     \
    {                                                                                              \
        return heap_passes(size) ? allocator.name arguments : track_##name arguments;              \
    }

/* If the product of calloc's arguments wraps round, the call fails and nothing is recorded. */
ALLOCATING_HOOK(malloc, (size_t size), (size), size)
ALLOCATING_HOOK(calloc, (size_t count, size_t size), (count, size), (count * size))
ALLOCATING_HOOK(aligned_alloc, (size_t alignment, size_t size), (alignment, size), size)
ALLOCATING_HOOK(memalign, (size_t alignment, size_t size), (alignment, size), size)
ALLOCATING_HOOK(valloc, (size_t size), (size), size)
ALLOCATING_HOOK(pvalloc, (size_t size), (size), size)

SLOW void *track_posix_memalign(void **out, size_t alignment, size_t size, int *error)
{
    TRACK(size, (*error = allocator.posix_memalign(out, alignment, size)) ? NULL : *out);
}

HOOK int posix_memalign(void **out, size_t alignment, size_t size)
{
    if (heap_passes(size))
        return allocator.posix_memalign(out, alignment, size);
    int error = ENOMEM;
    track_posix_memalign(out, alignment, size, &error);
    return error;
}

SLOW void forget_and_free(void *block)
{
    struct block removed;
    heap_remove(&removed, block);
    allocator.free(block);
}

HOOK void free(void *block)
{
    if (__builtin_expect(block_may_be_tracked(block), 0))
        forget_and_free(block);
    else
        allocator.free(block);
}

SLOW void *track_realloc(void *block, size_t size)
{
    TRACK(size, allocator.realloc(block, size));
}

static void *resize(void *block, size_t size)
{
    return heap_passes(size) ? allocator.realloc(block, size) : track_realloc(block, size);
}

/* The old block goes first, as another thread may be given its address before the call returns. */
SLOW void *forget_and_resize(void *block, size_t size)
{
    struct block removed;
    heap_remove(&removed, block);
    void *result = resize(block, size);
    if (!result && size)
        heap_restore(&removed);
    return result;
}

HOOK void *realloc(void *block, size_t size)
{
    return block_may_be_tracked(block) ? forget_and_resize(block, size) : resize(block, size);
}

/* An allocator's own mappings hold the blocks that it gives out, and would count them twice. */
#define IS_FOR_PROGRAM() (allocator_is_ready() && !allocator_has_code(__builtin_return_address(0)))

static void *mapped_or_null(void *result)
{
    return result == MAP_FAILED ? NULL : result;
}

HOOK void *mmap(void *addr, size_t size, int protection, int flags, int fd, off_t offset)
{
    if (!IS_FOR_PROGRAM())
        return allocator.mmap(addr, size, protection, flags, fd, offset);
    bool is_memory = flags & MAP_ANONYMOUS && protection != PROT_NONE;
    struct origin *origin = heap_begin(is_memory ? DATA_MAPPING : DATA_OTHER_MAPPING, size);
    void *result = allocator.mmap(addr, size, protection, flags, fd, offset);
    if (flags & MAP_FIXED && result != MAP_FAILED)
        heap_remove_mappings(addr, size);
    if (origin)
        heap_add_mapping(origin, mapped_or_null(result), size, true);
    return result;
}

HOOK void *mmap64(void *addr, size_t size, int protection, int flags, int fd, off64_t offset)
    __attribute__((alias("mmap")));

HOOK int munmap(void *addr, size_t size)
{
    if (IS_FOR_PROGRAM())
        heap_remove_mappings(addr, size);
    return allocator.munmap(addr, size);
}

HOOK void *mremap(void *addr, size_t old_size, size_t size, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    void *target = flags & ~MREMAP_MAYMOVE ? va_arg(rest, void *) : NULL;
    va_end(rest);
    struct origin *old = IS_FOR_PROGRAM() ? heap_remove_mappings(addr, old_size) : NULL;
    struct origin *origin = old ? heap_begin(old->kind, size) : NULL;
    void *result = allocator.mremap(addr, old_size, size, flags, target);
    if (result == MAP_FAILED || flags & ~(MREMAP_MAYMOVE | MREMAP_FIXED)) /* MREMAP_DONTUNMAP */
        heap_restore_mapping(old, addr, old_size);
    if (result != MAP_FAILED && flags & MREMAP_FIXED)
        heap_remove_mappings(target, size);
    if (origin)
        heap_add_mapping(origin, mapped_or_null(result), size, false);
    return result;
}

/* The library's destructors allocate too, so the count changes both before and after. */
HOOK int dlclose(void *library)
{
    allocator_is_ready();
    path_cache_unloads++;
    int result = allocator.dlclose(library);
    path_cache_unloads++;
    return result;
}
