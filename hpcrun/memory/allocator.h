/* SPDX-License-Identifier: BSD-3-Clause */
/* allocator.h - the allocator that the program would have had without the hooks. */
#pragma once

#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

#include <dlfcn.h>

#define ALLOCATOR_FUNCTIONS(X)                                                                     \
    X(aligned_alloc)                                                                               \
    X(calloc)                                                                                      \
    X(dlclose)                                                                                     \
    X(free)                                                                                        \
    X(malloc)                                                                                      \
    X(memalign)                                                                                    \
    X(mmap)                                                                                        \
    X(mremap)                                                                                      \
    X(munmap)                                                                                      \
    X(posix_memalign)                                                                              \
    X(pvalloc)                                                                                     \
    X(realloc)                                                                                     \
    X(valloc)

#define ALLOCATOR_MEMBER(name) __typeof__(&name) name;
extern struct allocator {
    ALLOCATOR_FUNCTIONS(ALLOCATOR_MEMBER)
    bool is_known;
} allocator __attribute__((visibility("hidden")));

/* False only for the allocations that the look-up itself makes, which can do without. */
bool allocator_look_up(void);

/* A hook can run before the runtime's constructor. */
static inline bool allocator_is_ready(void)
{
    return allocator.is_known || allocator_look_up();
}

/* Says so if the program's calls will not reach the hooks. */
void allocator_start(void);

/* Whether the code is part of an allocator other than the C library's. */
bool allocator_has_code(const void *addr);
