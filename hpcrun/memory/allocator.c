/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/memory/allocator.h"

#include <link.h>

#include "hpcrun/runtime/message.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/unwind/module.h"

static void free_early(void *block)
{
    if (allocator_is_ready())
        allocator.free(block);
}

struct allocator allocator = {.free = free_early};

static struct span allocator_code;

bool allocator_look_up(void)
{
    static volatile bool is_looking;
    if (is_looking)
        return false;
    is_looking = true;
#define ALLOCATOR_LOOK_UP(name) allocator.name = dlsym(RTLD_NEXT, #name);
    ALLOCATOR_FUNCTIONS(ALLOCATOR_LOOK_UP)
    allocator.is_known = true;
    return true;
}

/* An executable that only takes malloc's address has a symbol for it too, but an undefined one. */
static bool executable_defines_malloc(void)
{
    const void *first = dlsym(RTLD_DEFAULT, "malloc");
    const Elf64_Sym *symbol = NULL;
    Dl_info info;
    return span_holds(module_by_id(1)->code, (uint64_t)first) &&
           dladdr1(first, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
           symbol->st_shndx != SHN_UNDEF;
}

void allocator_start(void)
{
    allocator_is_ready();
    const struct module *module = module_find((uint64_t)allocator.malloc);
    if (module && !span_holds(module->code, (uint64_t)on_exit))
        allocator_code = module->code;
    if (executable_defines_malloc() && process.identity.rank <= 0)
        message("this program has its own malloc built in, so only what that maps is seen; link "
                "the allocator as a shared library to see each block",
                NULL);
}

bool allocator_has_code(const void *addr)
{
    return span_holds(allocator_code, (uint64_t)addr);
}
