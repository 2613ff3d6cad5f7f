/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/memory/statics.h"

#include "hpcrun/memory/origins.h"
#include "hpcrun/unwind/image.h"

/* In a stripped binary, a segment this large stands in for its variables. */
#define MIN_NAMELESS_SIZE (256 * 1024)

enum {
    UNREAD,
    BEING_READ,
    READ
};

static _Atomic uint8_t progress[MEASUREMENT_MAX_MODULE + 1];

/* By module, and close together, as every address that has no range is held against them all. */
static struct known_module {
    uint64_t start;
    _Atomic uint64_t end;        /* 0 until the two are set */
    _Atomic uint64_t current_at; /* the count of unloads when it was last seen in its place */
} known_modules[MEASUREMENT_MAX_MODULE + 1];

void statics_after_fork(void)
{
    for (uint32_t id = 1; id <= modules_count(); id++)
        progress[id] = UNREAD;
}

static void add_variable(const struct module *module, uint64_t start, uint64_t size,
                         uint64_t file_addr)
{
    struct origin *origin = origin_add(DATA_STATIC, NULL, 0, frame_make(module->id, file_addr));
    if (origin && ranges_add(start, size, origin->id))
        origin->largest = (int64_t)size;
}

static bool add_if_large(const Elf64_Sym *symbol, struct cursor name, void *state)
{
    (void)name;
    const struct module *module = state;
    uint64_t start = symbol->st_value + module->bias;
    if (ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT || symbol->st_size < RANGE_MIN_SIZE ||
        !module_can_read(module, start, symbol->st_size))
        return false;
    const struct range *known = ranges_find(start); /* an alias, or from the other table */
    if (!known || known->start != start || origin_by_id(known->origin)->kind != DATA_STATIC ||
        frame_module(origin_by_id(known->origin)->frame) != module->id)
        add_variable(module, start, symbol->st_size, symbol->st_value);
    return false;
}

static struct span last_segment(const struct module *module)
{
    struct span last = {0};
    for (size_t i = 0; i < sizeof module->readable / sizeof *module->readable; i++)
        last = module->readable[i].start > last.start ? module->readable[i] : last;
    return last;
}

static void read_variables(const struct module *module)
{
    if (image_visit_symbols(module, add_if_large, (void *)module))
        return;
    struct span last = last_segment(module);
    const struct range *first = ranges_find(last.start);
    if (last.end - last.start >= MIN_NAMELESS_SIZE && !first &&
        !ranges_find((last.start + last.end) / 2))
        add_variable(module, last.start, last.end - last.start, 0);
}

/* Asking takes a system call, so a library's answer holds until the next dlclose. */
static bool is_current(uint32_t id)
{
    const struct module *module = module_by_id(id);
    uint64_t unloads = path_cache_unloads;
    if (module->kind == MODULE_FILE && known_modules[id].current_at == unloads)
        return true;
    if (!module_is_current(module))
        return false;
    known_modules[id].current_at = unloads;
    return true;
}

static bool may_hold(uint32_t id, uint64_t addr)
{
    struct known_module *known = &known_modules[id];
    if (!known->end) {
        known->start = module_by_id(id)->readable[0].start;
        known->end = last_segment(module_by_id(id)).end;
    }
    return addr < known->end && addr >= known->start;
}

static const struct module *find_module(uint64_t addr)
{
    for (uint32_t id = modules_count(); id > 0; id--)
        if (may_hold(id, addr) && module_can_read(module_by_id(id), addr, 1) && is_current(id))
            return module_by_id(id);
    return NULL;
}

/* A range outlives its library. */
static struct range *find_current_range(uint64_t addr)
{
    for (struct range *range; (range = ranges_find(addr)); ranges_remove(range)) {
        struct origin *origin = origin_by_id(range->origin);
        if (origin->kind != DATA_STATIC)
            return range;
        if (is_current(frame_module(origin->frame)))
            return range;
        progress[frame_module(origin->frame)] = UNREAD;
    }
    return NULL;
}

struct range *statics_find_range(uint64_t addr, const struct module **module)
{
    struct range *range = find_current_range(addr);
    *module = range ? NULL : find_module(addr);
    if (!*module || (*module)->kind != MODULE_FILE || span_holds((*module)->code, addr))
        return range;
    uint8_t expected = UNREAD;
    if (atomic_compare_exchange_strong(&progress[(*module)->id], &expected, BEING_READ)) {
        read_variables(*module);
        progress[(*module)->id] = READ;
    }
    /* Threads that begin a loop together all arrive here. */
    for (int waits = 0; progress[(*module)->id] == BEING_READ && waits < 1000; waits++)
        sys_sleep_ns(50 * NS_PER_US);
    return ranges_find(addr);
}
