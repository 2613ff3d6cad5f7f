/* SPDX-License-Identifier: BSD-3-Clause */
/* C++'s operators, for an allocator that has its own, as jemalloc and tcmalloc do. Any others are
 * reached directly: they call malloc, or else manage memory that the program got some other way. */
#include "hpcrun/memory/allocator.h"
#include "hpcrun/memory/heap.h"
#include "hpcrun/runtime/late.h"

static bool are_allocators_operators(void *scope)
{
    return allocator_has_code(dlsym(scope, "_Znwm"));
}

static struct late_family operators = {.adopt = are_allocators_operators};

/* Each form has up to two more arguments, which are passed on in their registers. */
typedef void *new_function(size_t size, uintptr_t second, uintptr_t third);
typedef void delete_function(void *block, uintptr_t second, uintptr_t third);

/* Nothing is begun before the call, which may throw. */
static inline void *make(new_function *next, size_t size, uintptr_t second, uintptr_t third)
{
    int64_t countdown = heap_sampler.countdown;
    uint64_t choices = heap_sampler.choices;
    void *block = next(size, second, third);
    bool called_malloc = countdown != heap_sampler.countdown || choices != heap_sampler.choices;
    if (called_malloc || heap_passes(size))
        return block;
    uint64_t weight = heap_choose(size);
    struct origin *origin = weight ? heap_begin(DATA_HEAP, size) : NULL;
    if (origin)
        heap_add(origin, block, size, weight);
    return block;
}

static inline void forget(void *block)
{
    if (block_may_be_tracked(block))
        heap_remove(&(struct block){0}, block);
}

#define NEW(name)                                                                                  \
    LATE_DECLARE(name);                                                                            \
    static void *wrap##name(size_t size, uintptr_t second, uintptr_t third)                        \
    {                                                                                              \
        return make((new_function *)LATE_NEXT(name), size, second, third);                         \
    }                                                                                              \
    LATE_HOOK(operators, name, wrap##name)

#define DELETE(name)                                                                               \
    LATE_DECLARE(name);                                                                            \
    static void wrap##name(void *block, uintptr_t second, uintptr_t third)                         \
    {                                                                                              \
        forget(block);                                                                             \
        ((delete_function *)LATE_NEXT(name))(block, second, third);                                \
    }                                                                                              \
    LATE_HOOK(operators, name, wrap##name)

/* For an object and for an array. */
#define NEW_FORM(arguments)                                                                        \
    NEW(_Znwm##arguments);                                                                         \
    NEW(_Znam##arguments)
#define DELETE_FORM(arguments)                                                                     \
    DELETE(_ZdlPv##arguments);                                                                     \
    DELETE(_ZdaPv##arguments)

NEW_FORM();
NEW_FORM(RKSt9nothrow_t);
NEW_FORM(St11align_val_t);
NEW_FORM(St11align_val_tRKSt9nothrow_t);
DELETE_FORM();
DELETE_FORM(m);
DELETE_FORM(RKSt9nothrow_t);
DELETE_FORM(St11align_val_t);
DELETE_FORM(mSt11align_val_t);
DELETE_FORM(St11align_val_tRKSt9nothrow_t);
