/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/memory/operators.h"

#include <elf.h>

#include "hpcrun/memory/allocator.h"
#include "hpcrun/memory/heap.h"
#include "hpcrun/runtime/late.h"
#include "hpcrun/runtime/process.h"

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
    LATE_HOOK(operators, name, wrap##name);

#define DELETE(name)                                                                               \
    LATE_DECLARE(name);                                                                            \
    static void wrap##name(void *block, uintptr_t second, uintptr_t third)                         \
    {                                                                                              \
        forget(block);                                                                             \
        ((delete_function *)LATE_NEXT(name))(block, second, third);                                \
    }                                                                                              \
    LATE_HOOK(operators, name, wrap##name);

/* Each for an object and for an array. */
#define NEW_FORM(X, arguments) X(_Znwm##arguments) X(_Znam##arguments)
#define DELETE_FORM(X, arguments) X(_ZdlPv##arguments) X(_ZdaPv##arguments)

#define NEW_FORMS(X)                                                                               \
    NEW_FORM(X, )                                                                                  \
    NEW_FORM(X, RKSt9nothrow_t)                                                                    \
    NEW_FORM(X, St11align_val_t)                                                                   \
    NEW_FORM(X, St11align_val_tRKSt9nothrow_t)
#define DELETE_FORMS(X)                                                                            \
    DELETE_FORM(X, )                                                                               \
    DELETE_FORM(X, m)                                                                              \
    DELETE_FORM(X, RKSt9nothrow_t)                                                                 \
    DELETE_FORM(X, St11align_val_t)                                                                \
    DELETE_FORM(X, mSt11align_val_t)                                                               \
    DELETE_FORM(X, St11align_val_tRKSt9nothrow_t)

NEW_FORMS(NEW)
DELETE_FORMS(DELETE)

/* The loader passes over a symbol whose value is 0. On AArch64 its page may hold code too. */
static void withdraw_export(const char *name)
{
    const struct module *self = module_find((uint64_t)withdraw_export);
    void *first = dlsym(RTLD_DEFAULT, name);
    Elf64_Sym *symbol = NULL;
    Dl_info info;
    if (!self || !span_holds(self->code, (uint64_t)first) ||
        !dladdr1(first, &info, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
        return;
    uint64_t addr = (uint64_t)&symbol->st_value, page_size = process.settings.page_size;
    int protection = PROT_READ | (span_holds(self->code, addr) ? PROT_EXEC : 0);
    if (sys(SYS_mprotect, addr & -page_size, page_size, protection | PROT_WRITE) < 0)
        return;
    symbol->st_value = 0;
    sys(SYS_mprotect, addr & -page_size, page_size, protection);
}

/* Where no global definition stands behind ours, as under Python, each library that is loaded later
 * gets its operators from whichever one brought it in. Only the loader knows that, and a block that
 * reached another library's `delete` would crash the program. */
void operators_start(void)
{
#define NAME(name) #name,
    static const char *const names[] = {NEW_FORMS(NAME) DELETE_FORMS(NAME) NULL};
    for (const char *const *name = names; *name; name++)
        if (!dlsym(RTLD_NEXT, *name))
            withdraw_export(*name);
    dlerror();
}
