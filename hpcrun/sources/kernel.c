/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/sources/kernel.h"

#include <asm/perf_regs.h>

#include "hpcrun/runtime/measuring.h"
#include "hpcrun/runtime/sample.h"
#include "hpcrun/sources/kernel_names.h"
#include "hpcrun/unwind/peek.h"

/* On both CPUs the stack pointer comes first. */
#ifdef __aarch64__
#define ENTRY_REGISTERS (1ull << PERF_REG_ARM64_SP | 1ull << PERF_REG_ARM64_PC)
#else
#define ENTRY_REGISTERS (1ull << PERF_REG_X86_SP | 1ull << PERF_REG_X86_IP)
#endif

enum {
    RING_PAGES = 8,
    LOG_SIZE = 64,
    MAX_DEPTH = 64,
    ENTRY_WORDS = 32,
    ENTRY_CALLERS = 6,
};

struct entry {
    uint64_t sp, pc;
    uint64_t stack[ENTRY_WORDS];
};

struct logged {
    uint64_t value; /* not yet charged */
    struct entry entry;
    uint32_t depth;
    uint32_t numbers[MAX_DEPTH]; /* from kernel_names.h, the innermost first */
};

struct kernel_log {
    uint64_t count; /* of all that were ever added */
    struct logged at[LOG_SIZE];
};

bool kernel_open(struct perf_event *out, struct perf_event_attr attr, enum perf_flags flags)
{
    attr.exclude_user = attr.exclude_callchain_user = 1;
    attr.exclude_kernel = 0;
    attr.sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attr.sample_regs_user = ENTRY_REGISTERS;
    attr.sample_stack_user = ENTRY_WORDS * sizeof(uint64_t);
    return perf_open(out, &attr, RING_PAGES, flags);
}

static uint32_t hang_frames(struct cct *tree, uint32_t node, const struct logged *logged)
{
    const struct module *kernel = module_kernel();
    for (uint32_t i = logged->depth; kernel && node && i-- > 0;)
        node = cct_child(tree, node, frame_make(kernel->id, logged->numbers[i]));
    return node;
}

/* Of the program's stack, only the instruction that entered the kernel is known. */
static void charge_partial(struct sampler *sampler, const struct logged *logged)
{
    struct cct *tree = &sampler->thread->tree;
    const struct module *module = module_find(logged->entry.pc);
    enum placeholder root = !sample_is_wanted(sampler->thread, monotonic_ns()) ? PLACEHOLDER_STOPPED
                            : module && module->kind == MODULE_RUNTIME ? PLACEHOLDER_OVERHEAD
                                                                       : PLACEHOLDER_PARTIAL;
    uint32_t node = cct_child(tree, 0, frame_make(0, root));
    if (root == PLACEHOLDER_PARTIAL) {
        if (module && node)
            node = cct_child(tree, node, frame_make(module->id, logged->entry.pc - module->bias));
        node = hang_frames(tree, node, logged);
        thread_count(sampler->thread, COUNT_SAMPLES, 1);
        thread_count(sampler->thread, COUNT_PARTIAL_BAD_STACK, 1);
    }
    cct_charge(tree, node, sampler->metric, root != PLACEHOLDER_OVERHEAD, logged->value);
}

void kernel_log_add(struct sampler *sampler, const struct perf_event *perf,
                    const struct perf_record *record, uint64_t value)
{
    if (!sampler->kernel_log && !(sampler->kernel_log = memory_map(sizeof(struct kernel_log))))
        return;
    struct logged *logged = &sampler->kernel_log->at[sampler->kernel_log->count++ % LOG_SIZE];
    if (logged->value && sampler->event->source == SOURCE_COUNTER)
        charge_partial(sampler, logged);
    logged->value = value;
    logged->entry.sp = ring_array_at(perf->ring, record->regs_user, 0);
    logged->entry.pc = ring_array_at(perf->ring, record->regs_user, 1);
    for (uint32_t i = 0; i < ENTRY_WORDS; i++)
        logged->entry.stack[i] = ring_array_at(perf->ring, record->stack_user, i);
    logged->depth = 0;
    for (uint64_t i = 0; i < record->callchain.count && logged->depth < MAX_DEPTH; i++) {
        uint64_t addr = ring_array_at(perf->ring, record->callchain, i);
        if (addr >= (uint64_t)PERF_CONTEXT_MAX) /* a marker */
            continue;
        bool is_return_addr = logged->depth > 0;
        logged->numbers[logged->depth++] = kernel_number_of(addr - is_return_addr);
    }
}

void kernel_log_free(struct kernel_log **log)
{
    if (*log)
        memory_unmap(*log, sizeof **log);
    *log = NULL;
}

/* The sample's own entry. Its stack is read only when some record's registers match. */
struct here {
    struct sample *sample;
    bool has_stack;
    struct entry entry; /* with return addresses alone, as the other words may have changed */
};

static struct here here_of(struct sample *sample)
{
    struct registers registers;
    arch_registers_of(&registers, &sample->context->uc_mcontext);
    return (struct here){sample, .entry = {.sp = registers.value[REG_SP], .pc = registers.pc}};
}

static bool is_return_addr(const struct sample *sample, uint64_t word)
{
    for (size_t i = 1; i < sample->unwind.depth && i <= ENTRY_CALLERS; i++) {
        uint64_t frame = sample->thread->frames[i];
        if (frame_module(frame) &&
            module_by_id(frame_module(frame))->bias + frame_file_addr(frame) + 1 == word)
            return true;
    }
    return false;
}

/* Two callers of one function often have the same stack pointer. */
static bool is_here(struct here *here, const struct entry *entry)
{
    if (entry->pc != here->entry.pc || entry->sp != here->entry.sp)
        return false;
    uint64_t *stack = here->entry.stack;
    if (!here->has_stack) {
        here->has_stack = true;
        sample_locate(here->sample);
        peek_or_zero(stack, entry->sp, sizeof entry->stack);
        for (uint32_t i = 0; i < ENTRY_WORDS; i++)
            stack[i] = is_return_addr(here->sample, stack[i]) ? stack[i] : 0;
    }
    for (uint32_t i = 0; i < ENTRY_WORDS; i++)
        if (stack[i] && stack[i] != entry->stack[i])
            return false;
    return true;
}

static void charge(struct sampler *sampler, struct sample *sample, const struct logged *logged,
                   uint64_t value)
{
    uint32_t call = logged ? sample->node : 0;
    if (call)
        sample->node = hang_frames(&sample->thread->tree, call, logged) ?: call;
    sample->in_kernel = true;
    sample_charge(sample, sampler->metric, value);
    sample->in_kernel = false;
    if (call)
        sample->node = call;
}

void kernel_charge_logged(struct sampler *sampler, struct sample *sample)
{
    struct here here = here_of(sample);
    for (uint32_t i = 0; sampler->kernel_log && i < LOG_SIZE; i++) {
        struct logged *logged = &sampler->kernel_log->at[i];
        if (logged->value && is_here(&here, &logged->entry)) {
            charge(sampler, sample, logged, logged->value);
            logged->value = 0;
        }
    }
}

/* The newest record that has not been used, or else the newest. */
static struct logged *choose(struct kernel_log *log, struct sample *sample)
{
    struct here here = here_of(sample);
    struct logged *used = NULL;
    for (uint64_t age = 1; age <= LOG_SIZE && age <= log->count; age++) {
        struct logged *logged = &log->at[(log->count - age) % LOG_SIZE];
        if (!is_here(&here, &logged->entry))
            continue;
        if (logged->value)
            return logged;
        used = used ?: logged;
    }
    return used;
}

void kernel_charge_like_logged(struct sampler *sampler, struct sample *sample, uint64_t value)
{
    /* One long call is many ticks, and has as many stacks. */
    do {
        struct logged *logged = sampler->kernel_log && !sample->thread->busy
                                    ? choose(sampler->kernel_log, sample)
                                    : NULL;
        uint64_t part = logged && logged->value && logged->value < value ? logged->value : value;
        charge(sampler, sample, logged, part);
        if (logged)
            logged->value = 0;
        value -= part;
    } while (value);
}
