/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/unwind/site.h"

#include <elf.h>
#include <sys/auxv.h>

#include "hpcrun/runtime/cct.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/unwind/cfi.h"
#include "hpcrun/unwind/decode.h"
#include "hpcrun/unwind/image.h"
#include "hpcrun/unwind/peek.h"

/* A sample meets one leaf and many calls, so the last of the room is kept for calls. */
#define MAX_SITES (128 * 1024)
#define MAX_LEAF_SITES (MAX_SITES / 2)

struct site_table *site_table;
static _Atomic uint32_t site_count;

/* Two roots that no unwind table marks as such. */
static uint64_t fiber_return_addr;
static struct span loader_entry;

static void find_fiber_return_addr(void)
{
    uint64_t stack[64];
    ucontext_t fiber = {.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack}};
    makecontext(&fiber, decode_start, 0);
    fiber_return_addr = arch_return_addr_of(&fiber);
}

bool sites_start(void)
{
    find_fiber_return_addr();
    uint64_t loader = getauxval(AT_BASE);
    if (loader) {
        loader_entry.start = loader + ((const Elf64_Ehdr *)loader)->e_entry;
        loader_entry.end = loader_entry.start + 128;
    }
    site_table = memory_map(sizeof *site_table + MAX_SITES * sizeof(struct site));
    return site_table != NULL;
}

static bool decode_rule(struct rule *out, const struct module *module, uint64_t pc, bool after_call)
{
    /* A rule that goes through memory is doubtful in a prologue, which may not have filled it. */
    bool found = decode_epilogue(out, pc, after_call);
    if (found && !out->indirect.kind)
        return true;
    uint64_t start = image_function_start(module, pc - after_call);
    /* With no symbols and no way out, this may be a `main` that ends in exit. */
    if (!start && !found && span_holds(module->code, process.main_addr))
        start = process.main_addr;
    if (start && decode_prologue(out, start, pc))
        return true;
    if (!found && module->kind == MODULE_ANONYMOUS)
        decode_frame_record(out);
    return found || module->kind == MODULE_ANONYMOUS;
}

static bool is_plain(const struct rule *rule)
{
    struct location sp = rule->reg[REG_SP], fp = rule->reg[REG_FP];
    return sp.kind == LOCATION_VALUE && (sp.base == REG_SP || sp.base == REG_FP) &&
           rule->return_addr.kind == LOCATION_SAVED && rule->return_addr.base == sp.base &&
           (location_equal(fp, location_value(REG_FP, 0)) ||
            (fp.kind == LOCATION_SAVED && fp.base == sp.base));
}

/* Sets the site's kind, function and rule. False if the result should not be kept. */
static bool find_rule(struct site *site, struct rule *rule, const struct module *module,
                      bool after_call)
{
    uint64_t function_start = 0;
    enum cfi_result result = cfi_rule(rule, &function_start, module, site->addr);
    site->function = (uint32_t)function_start;
    if (result == CFI_FOUND && rule->return_addr.kind)
        site->kind = is_plain(rule) ? SITE_PLAIN : SITE_GENERAL;
    else if (result == CFI_FOUND || span_holds(loader_entry, site->addr))
        site->kind = SITE_ROOT;
    else if (decode_rule(rule, module, site->addr + after_call, after_call))
        site->kind = SITE_DECODED;
    else
        site->kind = SITE_NO_RULE;
    return result != CFI_BUSY && module->kind != MODULE_ANONYMOUS;
}

static const struct site *keep(const struct site *draft, uint32_t limit)
{
    uint32_t number = site_count < limit - 1 ? ++site_count : limit;
    if (number >= limit)
        return draft;
    struct site *site = &site_table->sites[number];
    *site = *draft;
    _Atomic uint32_t *bucket = site_bucket(site->addr);
    site->next = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &site->next, number))
        continue;
    return site;
}

const struct site *site_learn(struct site *scratch, uint64_t addr, bool after_call)
{
    const struct module *module = module_find(addr);
    if (!module)
        return NULL;
    uint64_t pc = addr + after_call;
    unsigned char around[ARCH_CODE_BEFORE + ARCH_CODE_AFTER], *code = around + ARCH_CODE_BEFORE;
    peek_or_zero(around, pc - ARCH_CODE_BEFORE, sizeof around);
    *scratch = (struct site){
        .addr = addr,
        .frame = frame_make(module->id, addr - module->bias),
        .permanent = module->permanent,
        .can_return_here = true,
    };

    struct rule rule = {0};
    bool lasting = true;
    if (arch_is_signal_return(code)) {
        scratch->kind = SITE_SIGNAL;
        scratch->frame += after_call; /* no call precedes it */
    } else if (pc == fiber_return_addr) {
        scratch->kind = SITE_ROOT;
    } else {
        scratch->can_return_here = arch_follows_call(code);
        lasting = find_rule(scratch, &rule, module, after_call);
    }
    scratch->sp = rule.reg[REG_SP];
    scratch->fp = rule.reg[REG_FP];
    scratch->return_addr = rule.return_addr;
    scratch->indirect = rule.indirect;
    return lasting ? keep(scratch, after_call ? MAX_SITES : MAX_LEAF_SITES) : scratch;
}

static const struct site *find_or_learn(struct site *scratch, uint64_t addr, bool after_call)
{
    for (uint32_t number = *site_bucket(addr); number; number = site_table->sites[number].next) {
        const struct site *site = &site_table->sites[number];
        if (site->addr == addr && module_is_current(module_by_id(frame_module(site->frame))))
            return site;
    }
    return site_learn(scratch, addr, after_call);
}

const struct site *site_find(struct site *scratch, uint64_t pc)
{
    return find_or_learn(scratch, pc, false);
}

const struct site *site_of_call(struct site *scratch, uint64_t return_addr)
{
    return find_or_learn(scratch, return_addr - 1, true);
}

bool site_full_rule(struct rule *out, const struct site *site, bool after_call)
{
    struct site again = *site;
    find_rule(&again, out, module_by_id(frame_module(site->frame)), after_call);
    return again.kind <= SITE_DECODED;
}
