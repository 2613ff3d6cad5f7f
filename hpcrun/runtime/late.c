/* SPDX-License-Identifier: BSD-3-Clause */
/* A global definition serves every caller, so the trampoline is pointed at it for good. A local one
 * serves only some: Python loads several copies of libgomp, and a solver may bring a stub MPI. So
 * there, each object's own references are bound instead, as the loader would have done. */
#include "hpcrun/runtime/late.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <string.h>

#include "hpcrun/runtime/real.h"
#include "hpcrun/runtime/references.h"

__asm__(ARCH_LATE_ENTRY ".hidden late_entry");

extern struct late_symbol __start_late_symbols[] __attribute__((weak, visibility("hidden")));
extern struct late_symbol __stop_late_symbols[] __attribute__((weak, visibility("hidden")));
extern const Elf64_Ehdr __ehdr_start __attribute__((visibility("hidden")));
extern const char etext[] __attribute__((visibility("hidden")));

#define EACH_SYMBOL(symbol)                                                                        \
    for (struct late_symbol *symbol = __start_late_symbols; symbol < __stop_late_symbols; symbol++)

static bool is_ours(const void *addr)
{
    return (uintptr_t)addr >= (uintptr_t)&__ehdr_start && (uintptr_t)addr < (uintptr_t)etext;
}

/* The symbol, if the reference leads to its trampoline or may come to. */
static struct late_symbol *symbol_of(const struct reference *reference)
{
    if (reference->name[0] == '_' || (!reference->is_for_call && !is_ours(*reference->slot)))
        return NULL;
    EACH_SYMBOL (symbol)
        if (symbol->name[0] == reference->name[0] && strcmp(symbol->name, reference->name) == 0)
            return symbol;
    return NULL;
}

static void clear_if_weak(const struct reference *reference, void *unused)
{
    (void)unused;
    if (!reference->is_weak || reference->is_for_call || !symbol_of(reference) ||
        dlsym(RTLD_NEXT, reference->name))
        return;
    reference_set(reference, NULL);
    dlerror();
}

static int clear_in_object(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size;
    references_visit(object, clear_if_weak, unused);
    return 0;
}

void late_clear_weak_references(void)
{
    dl_iterate_phdr(clear_in_object, NULL);
}

/* We keep addresses in it, so it must stay. */
static void pin_library(const void *addr)
{
    Dl_info info;
    if (dladdr(addr, &info))
        dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

struct binding {
    struct late_symbol *called;
    const void *return_addr;
    void *result;
    bool is_ambiguous; /* the scopes differ */

    /* The scope at hand. */
    void *scope;
    bool was_offered, is_adopted, is_pinned;
};

/* Where calls should go from the scope at hand, or NULL if it has no definition. */
static void *choose_target(struct binding *binding, struct late_symbol *symbol)
{
    void *definition =
        binding->scope == RTLD_NEXT ? real_find(symbol->name) : dlsym(binding->scope, symbol->name);
    if (!definition || is_ours(definition))
        return NULL;
    if (!binding->was_offered)
        binding->is_adopted = symbol->family->adopt(binding->scope);
    binding->was_offered = true;
    void *none = NULL;
    bool is_first =
        binding->is_adopted && __atomic_compare_exchange_n(&symbol->next, &none, definition, false,
                                                           __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    if ((is_first || binding->scope == RTLD_NEXT) &&
        (!binding->is_pinned || symbol == binding->called)) {
        pin_library(definition);
        binding->is_pinned = true;
    }
    return symbol->next == definition ? symbol->wrapper : definition;
}

static void enter_scope(struct binding *binding, void *scope)
{
    binding->scope = scope;
    binding->was_offered = binding->is_pinned = false;
}

static void bind_reference(const struct reference *reference, void *state)
{
    struct binding *binding = state;
    struct late_symbol *symbol = symbol_of(reference);
    if (!symbol || symbol->family != binding->called->family || symbol->target != late_entry)
        return;
    void *target = choose_target(binding, symbol);
    if (!target)
        return;
    /* After a tail call, the return address is in some other object; but ours was yet unbound. */
    if (symbol == binding->called && is_ours(*reference->slot) && *reference->slot != target)
        binding->result = target;
    reference_set(reference, target);
}

struct listed_object {
    size_t to_skip;
    struct dl_phdr_info info;
    char path[PATH_MAX];
};

static int copy_object(struct dl_phdr_info *object, size_t size, void *state)
{
    (void)size;
    struct listed_object *out = state;
    if (out->to_skip--)
        return 0;
    out->info = *object;
    out->path[0] = '\0';
    strncat(out->path, object->dlpi_name, sizeof out->path - 1);
    return 1;
}

/* Objects are taken one at a time, as dlopen inside dl_iterate_phdr can deadlock. */
static void bind_local_references(struct binding *binding)
{
    struct listed_object object;
    void *callers = NULL;
    void *any = NULL; /* for a caller that relies on what its loader links */
    for (size_t i = 1; object.to_skip = i, dl_iterate_phdr(copy_object, &object); i++) {
        struct link_map *map;
        void *scope = *object.path ? dlopen(object.path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        if (!scope)
            continue;
        enter_scope(binding, scope);
        if (dlinfo(scope, RTLD_DI_LINKMAP, &map) == 0 && map->l_addr == object.info.dlpi_addr)
            references_visit(&object.info, bind_reference, binding);
        void *target = choose_target(binding, binding->called);
        binding->is_ambiguous |= any && target && target != any;
        any = any ?: target;
        if (object_segment_at(&object.info, PT_LOAD, binding->return_addr))
            callers = target;
        dlclose(scope);
    }
    binding->result = callers ?: binding->result ?: any;
}

static int count_loads(struct dl_phdr_info *object, size_t size, void *count)
{
    (void)size;
    *(uint64_t *)count = object->dlpi_adds;
    return 1;
}

/* For a caller that took our export for a sign that the library is there. */
static long refuse(void)
{
    return -1;
}

__thread bool late_is_binding;

void *late_bind(struct late_symbol *called, const void *return_addr)
{
    /* A pointer that was copied before the references were bound comes here at every call. */
    uint64_t loads = 0;
    dl_iterate_phdr(count_loads, &loads);
    if (called->sole_at == loads)
        return called->sole_target;
    int saved_errno = errno;
    late_is_binding = true;
    struct binding binding = {.called = called, .return_addr = return_addr, .scope = RTLD_NEXT};
    /* All at once: a constructor holds the loader's lock while the threads it started call us. */
    EACH_SYMBOL (symbol)
        if (symbol->family == called->family && symbol->target == late_entry)
            symbol->target = choose_target(&binding, symbol) ?: (void *)late_entry;
    if (called->target != late_entry)
        binding.result = called->target;
    else
        bind_local_references(&binding);
    if (binding.result && !binding.is_ambiguous) {
        called->sole_target = binding.result;
        called->sole_at = loads;
    }
    dlerror();
    late_is_binding = false;
    errno = saved_errno;
    return binding.result ?: (void *)refuse;
}
