/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/unwind/unwind.h"

#include "hpcrun/runtime/cct.h"
#include "hpcrun/runtime/message.h"
#include "hpcrun/unwind/cfi.h"
#include "hpcrun/unwind/decode.h"
#include "hpcrun/unwind/frame_pointer.h"
#include "hpcrun/unwind/peek.h"
#include "hpcrun/unwind/site.h"

#define MAX_STEPS (1 << 20) /* folded recursion included */
#define RED_ZONE 128
#define ALL_REGS (~0ull >> (64 - REG_COUNT))

struct walker {
    struct unwind *job;
    struct registers regs;
    uint64_t known;     /* a mask of the registers in `regs` */
    bool after_call;    /* whether `regs.pc` is a return address */
    bool guessed;       /* whether a decoded rule gave it */
    struct span direct; /* the addresses at which a word can be read without a check */
    uint32_t last_function;
    size_t steps;
    uint64_t unused_fp_slot; /* where FP came from, if it is not yet on the trail */
    /* Most rules need only SP and FP. When one needs more, the walk starts again, and restores
     * every register for this many steps. */
    size_t thorough_steps;
    bool wants_more_registers;
    uint32_t checked_modules[8]; /* those found to be current, by their low bits */
    struct site scratch;
};

bool unwind_start(void)
{
    modules_start();
    const char *problem = cfi_start();
    if (problem)
        message("cannot load libunwind, so stacks may be incomplete: ", problem, NULL);
    decode_start();
    return sites_start();
}

static void enter_stack(struct walker *walker)
{
    struct span stack = walker->job->stack;
    uint64_t sp = walker->regs.value[REG_SP];
    walker->direct = (struct span){0};
    if (span_holds(stack, sp))
        walker->direct = (struct span){sp - RED_ZONE, stack.end - sizeof sp + 1};
}

static inline void add_to_trail(struct unwind_trail *trail, uint64_t addr)
{
    const uint64_t *word = (const uint64_t *)addr;
    if (trail->count < UNWIND_TRAIL_WORDS)
        trail->words[trail->count++] = (struct unwind_word){word, *word};
    else
        trail->is_broken = true;
}

/* Most code keeps data in the frame pointer, so it joins the trail only once a rule needs it. */
static inline void add_fp_to_trail(struct walker *walker)
{
    if (walker->unused_fp_slot)
        add_to_trail(walker->job->trail, walker->unused_fp_slot);
    walker->unused_fp_slot = 0;
}

static void break_trail(struct walker *walker)
{
    if (walker->job->trail)
        walker->job->trail->is_broken = true;
}

/* Off the thread's stack, as on a fiber's, the first read from each page is checked. */
static bool read_word(struct walker *walker, uint64_t addr, uint64_t *out)
{
    if (span_holds(walker->direct, addr)) {
        __builtin_memcpy(out, (const void *)addr, sizeof *out);
        if (walker->job->trail)
            add_to_trail(walker->job->trail, addr);
        return true;
    }
    break_trail(walker);
    if (!peek(out, addr, sizeof *out))
        return false;
    uint64_t page = addr - addr % PEEK_PAGE;
    if (!walker->job->is_foreign && !span_holds(walker->job->stack, walker->regs.value[REG_SP]))
        walker->direct = (struct span){page, page + PEEK_PAGE - sizeof *out + 1};
    return true;
}

static bool is_current(struct walker *walker, const struct site *site)
{
    uint32_t id = frame_module(site->frame), *checked = &walker->checked_modules[id % 8];
    if (*checked != id && !module_is_current(module_by_id(id)))
        return false;
    *checked = id;
    if (walker->job->trail)
        walker->job->trail->has_late_module = true;
    return true;
}

static inline const struct site *find_kept_site(struct walker *walker, uint64_t addr)
{
    uint32_t number = atomic_load_explicit(site_bucket(addr), memory_order_acquire);
    for (const struct site *site; number; number = site->next) {
        site = &site_table->sites[number];
        if (site->addr == addr && (site->permanent || is_current(walker, site)))
            return site;
    }
    return NULL;
}

static bool evaluate(struct walker *walker, struct location location, const uint64_t *indirect,
                     uint64_t *out)
{
    if (location.kind == LOCATION_UNKNOWN || (location.base == REG_INDIRECT && !indirect))
        return false;
    if (location.base != REG_INDIRECT && !(walker->known >> location.base & 1)) {
        walker->wants_more_registers = true;
        return false;
    }
    *out = location.base == REG_INDIRECT ? *indirect : walker->regs.value[location.base];
    *out += (uint64_t)location.offset;
    return location.kind == LOCATION_VALUE || read_word(walker, *out, out);
}

static bool apply_rule(struct walker *walker, const struct rule *rule)
{
    struct registers caller;
    uint64_t word, known = 1ull << REG_SP;
    const uint64_t *indirect = evaluate(walker, rule->indirect, NULL, &word) ? &word : NULL;
    if (!evaluate(walker, rule->reg[REG_SP], indirect, &caller.value[REG_SP]) ||
        !evaluate(walker, rule->return_addr, indirect, &caller.pc))
        return false;
    caller.pc = arch_strip_return_addr(caller.pc);
    caller.value[REG_FP] = 0;
    for (unsigned reg = 0; reg < REG_COUNT; reg++)
        if (CALLEE_SAVED_REGS >> reg & 1 &&
            evaluate(walker, rule->reg[reg], indirect, &caller.value[reg]))
            known |= 1ull << reg;
    walker->wants_more_registers = false;

    /* Only a leaf can have no frame at all. A rule that goes through memory may change stacks. */
    uint64_t sp = walker->regs.value[REG_SP];
    bool changes_stack = indirect || rule->reg[REG_SP].kind == LOCATION_SAVED;
    if (!changes_stack && caller.value[REG_SP] < sp + walker->after_call)
        return false;
    walker->regs = caller;
    walker->known = known;
    walker->after_call = true;
    return true;
}

static bool leave_signal_frame(struct walker *walker)
{
    _Alignas(mcontext_t) unsigned char context[ARCH_CONTEXT_SIZE];
    if (!peek(context, arch_signal_context_addr(walker->regs.value[REG_SP]), sizeof context))
        return false;
    arch_registers_of(&walker->regs, (const mcontext_t *)context);
    walker->known = ALL_REGS;
    walker->after_call = false;
    enter_stack(walker);
    return true;
}

static bool leave_frame(struct walker *walker, const struct site *site)
{
    if (site->kind == SITE_SIGNAL) {
        break_trail(walker);
        return leave_signal_frame(walker);
    }
    add_fp_to_trail(walker);
    if (walker->job->is_foreign && site->sp.base == REG_FP && !walker->regs.value[REG_FP]) {
        walker->regs.value[REG_FP] = frame_pointer_from_sp(
            site, walker->regs.pc, walker->regs.value[REG_SP], walker->job->stack);
        walker->known |= 1ull << REG_FP;
    }
    struct rule rule = {.return_addr = site->return_addr, .indirect = site->indirect};
    rule.reg[REG_SP] = site->sp;
    rule.reg[REG_FP] = site->fp;
    if (walker->steps < walker->thorough_steps && !site_full_rule(&rule, site, walker->after_call))
        return false;
    return apply_rule(walker, &rule);
}

/* Nearly every frame is walked here, with the state in machine registers. It stops before any
 * frame that needs more, and leaves that to the general step. */
__attribute__((always_inline)) static inline void walk_plain_frames(struct walker *walker,
                                                                    struct unwind_trail *trail)
{
    struct unwind *job = walker->job;
    uint64_t sp = walker->regs.value[REG_SP], fp = walker->regs.value[REG_FP];
    uint64_t addr = walker->regs.pc - walker->after_call;
    uint64_t *next = job->frames + job->depth, *end = job->frames + job->max_depth;
    const struct span direct = walker->direct;
    const bool folds = !job->retain_recursion;
    uint32_t last_function = walker->last_function;
    size_t steps = walker->steps;
    for (; next < end && steps < MAX_STEPS; steps++) {
        const struct site *site = find_kept_site(walker, addr);
        if (!site || site->kind != SITE_PLAIN)
            break;
        uint64_t base = site->sp.base == REG_SP ? sp : fp;
        uint64_t caller_sp = base + (uint64_t)site->sp.offset;
        uint64_t return_slot = base + (uint64_t)site->return_addr.offset;
        if (caller_sp <= sp || !span_holds(direct, return_slot))
            break;
        if (trail && site->sp.base == REG_FP)
            add_fp_to_trail(walker);
        if (site->fp.kind == LOCATION_SAVED) {
            uint64_t fp_slot = base + (uint64_t)site->fp.offset;
            if (!span_holds(direct, fp_slot))
                break;
            __builtin_memcpy(&fp, (const void *)fp_slot, sizeof fp);
            if (trail)
                walker->unused_fp_slot = fp_slot;
        }
        if (trail)
            add_to_trail(trail, return_slot);
        __builtin_memcpy(&addr, (const void *)return_slot, sizeof addr);
        addr = arch_strip_return_addr(addr) - 1;
        sp = caller_sp;
        *next = site->frame;
        next += !folds || site->function != last_function;
        last_function = site->function;
    }
    if (steps == walker->steps)
        return;
    walker->regs.pc = addr + 1;
    walker->regs.value[REG_SP] = sp;
    walker->regs.value[REG_FP] = fp;
    walker->known = 1ull << REG_SP | 1ull << REG_FP;
    walker->after_call = true;
    walker->last_function = last_function;
    walker->steps = steps;
    job->depth = (size_t)(next - job->frames);
}

static enum unwind_end walk(struct walker *walker)
{
    struct unwind *job = walker->job;
    for (;; walker->steps++) {
        bool may_be_plain = !walker->guessed && walker->steps >= walker->thorough_steps;
        if (may_be_plain && job->trail)
            walk_plain_frames(walker, job->trail);
        else if (may_be_plain)
            walk_plain_frames(walker, NULL);
        if (job->depth == job->max_depth || walker->steps >= MAX_STEPS)
            return UNWIND_TOO_DEEP;

        uint64_t addr = walker->regs.pc - walker->after_call;
        const struct site *site = find_kept_site(walker, addr);
        if (job->kept_sites_only && (!site || walker->thorough_steps))
            return UNWIND_NEW_SITE;
        site = site ?: site_learn(&walker->scratch, addr, walker->after_call);
        if (walker->guessed && (!site || !site->can_return_here))
            return UNWIND_NO_RULE;
        if (!site)
            return UNWIND_BAD_STACK;
        if (job->retain_recursion || !site->function || site->function != walker->last_function)
            job->frames[job->depth++] = site->frame;
        walker->last_function = site->function;
        walker->guessed = site->kind == SITE_DECODED;
        job->decoded |= walker->guessed;

        if (site->kind == SITE_ROOT)
            return UNWIND_COMPLETE;
        if (site->kind == SITE_NO_RULE)
            return UNWIND_NO_RULE;
        if (!leave_frame(walker, site))
            return walker->guessed ? UNWIND_NO_RULE : UNWIND_BAD_STACK;
    }
}

void unwind(struct unwind *job, const struct registers *registers)
{
    struct walker walker;
    if (job->trail) {
        job->trail->count = 0;
        job->trail->is_broken = job->trail->has_late_module = false;
    }
    for (size_t thorough_steps = 0;; thorough_steps = walker.steps) {
        walker = (struct walker){.job = job,
                                 .regs = *registers,
                                 .known = job->is_foreign ? 1ull << REG_SP : ALL_REGS,
                                 .thorough_steps = thorough_steps};
        enter_stack(&walker);
        job->depth = 0;
        job->decoded = false;
        job->end = walk(&walker);
        if (!walker.wants_more_registers || walker.steps <= thorough_steps)
            return;
    }
}
