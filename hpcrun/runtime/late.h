/* SPDX-License-Identifier: BSD-3-Clause */
/* late.h - hooks for a library that may be loaded late, locally, twice over, or not at all.
 *
 * Each export is a trampoline. The first call binds its whole family to the definitions that the
 * callers would have seen without us. If the family adopts that library, calls go to the wrappers;
 * if not, and for any second copy of it, they go straight through.
 * Signals: not safe until bound, as binding enters the loader.
 * Cost:    one indirect jump, which leaves no frame. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)
#include "hpcrun/arch/trampoline_x86_64.h"
#else
#include "hpcrun/arch/trampoline_aarch64.h"
#endif

struct late_symbol {
    void *_Atomic target; /* where the trampoline jumps; it must come first */
    void *next;           /* set before the wrapper can run, and never changed */
    void *wrapper;
    const char *name;
    struct late_family *family;
    void *_Atomic sole_target; /* the only one there was ... */
    _Atomic uint64_t sole_at;  /* ... after this many objects had been loaded */
};

struct late_family {
    /* Whether the wrappers suit the library that dlsym(scope, ...) finds. It is asked for each
     * scope, and must not accept two different libraries. List it as `outside` in reviewed.txt. */
    bool (*adopt)(void *scope);
};

/* Exports `name`. A wrapper passes the call on through LATE_NEXT(name). */
#define LATE_HOOK(family, name, wrapper)                                                           \
    LATE_SYMBOL(family, name, wrapper);                                                            \
    __asm__(ARCH_TRAMPOLINE(#name, "late_" #name))

/* The same, but dlsym does not see it, so a program that probes that way is not fooled. The loader
 * binds references without a version, and no others, to a library's first version even if hidden.
 */
#define LATE_HOOK_UNSEEN(family, name, wrapper)                                                    \
    LATE_SYMBOL(family, name, wrapper);                                                            \
    __asm__(ARCH_TRAMPOLINE("unseen_" #name, "late_" #name) ".symver unseen_" #name ", " #name     \
                                                            "@PLUMBLINE")

#define LATE_DECLARE(name)                                                                         \
    extern struct late_symbol late_##name __attribute__((visibility("hidden")))
#define LATE_NEXT(name) (late_##name.next)

#define LATE_SYMBOL(its_family, its_name, its_wrapper)                                             \
    __attribute__((used, section("late_symbols"),                                                  \
                   aligned(8))) struct late_symbol late_##its_name = {                             \
        .target = (void *)late_entry,                                                              \
        .wrapper = (void *)(its_wrapper),                                                          \
        .name = #its_name,                                                                         \
        .family = &(its_family)}

/* What the loader allocates meanwhile is not the program's. */
extern __thread bool late_is_binding;

/* At start-up: a weak reference that only we define becomes null again, as it is unmeasured. */
void late_clear_weak_references(void);

/* Saves the argument registers, calls late_bind, and jumps to its result. */
void late_entry(void);
void *late_bind(struct late_symbol *symbol, const void *return_addr);
