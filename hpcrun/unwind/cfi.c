/* SPDX-License-Identifier: BSD-3-Clause */
/* libunwind steps over a frame; it does not say by what rule. So it is given a machine in which
 * each register, and each word read from the stack, holds a distinct mark. After one step, the
 * marks and their offsets show where each of the caller's registers came from. */
#include "hpcrun/unwind/cfi.h"

#include <dlfcn.h>
#include <libunwind.h>
#include <string.h>

#include "hpcrun/runtime/lock.h"
#include "hpcrun/runtime/references.h"
#include "hpcrun/unwind/mended_rules.h"
#include "lib/elf/eh_frame.h"

#define PATIENCE_NS (50 * NS_PER_MS)

/* Marks below REG_COUNT are registers and the rest are loads. No address has these high bits. */
#define MARK_SHIFT 40
#define MARK_BASE 0x5a0000ull
#define MAX_MARKS (2 * REG_COUNT + 8)

/* After any other failure, libunwind would go on to guess. */
#define REFUSAL (-UNW_ESTOPUNWIND)
/* Not UNW_REG_IP, which on AArch64 is the link register. */
#define UNWIND_REG_PC REG_COUNT

struct machine {
    const struct module *module;
    uint64_t pc, function_start;
    struct mended_rules *mended; /* or NULL */
    bool unsound;                /* the step's result is */
    unsigned mark_count;
    uint64_t loaded_from[MAX_MARKS];
};

static struct {
    __typeof__(&unw_create_addr_space) create_addr_space;
    __typeof__(&unw_set_caching_policy) set_caching_policy;
    __typeof__(&unw_init_remote) init_remote;
    __typeof__(&unw_step) step;
    __typeof__(&unw_get_reg) get_reg;
    int (*search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *,
                               int, void *);
} libunwind;

static unw_addr_space_t address_space;
static struct lock lock;
static atomic_int forks_under_way;
static _Atomic uint64_t fork_start_ns;
static __thread bool this_thread_forks;

static uint64_t mark(unsigned index)
{
    return (MARK_BASE + index) << MARK_SHIFT;
}

/* The mark that a value is a small offset from, or MAX_MARKS. */
static unsigned mark_in(const struct machine *machine, uint64_t value)
{
    uint64_t index = ((value + (1ull << 31)) >> MARK_SHIFT) - MARK_BASE;
    bool near =
        index < machine->mark_count && value - mark((unsigned)index) + (1ull << 31) < 1ull << 32;
    return near ? (unsigned)index : MAX_MARKS;
}

static int access_memory(unw_addr_space_t space, unw_word_t addr, unw_word_t *value, int write,
                         void *argument)
{
    (void)space;
    struct machine *machine = argument;
    if (write)
        return -UNW_EINVAL;
    if (module_can_read(machine->module, addr, sizeof *value)) {
        __builtin_memcpy(value, (const void *)addr, sizeof *value);
        if (ARCH_MENDS_RULES && machine->mended)
            mended_rules_overlay(machine->mended, addr, value);
        /* On AArch64, rules that it rejects send it to see if the code is a PLT entry. */
        machine->unsound |= machine->function_start && addr == machine->pc;
        return 0;
    }
    unsigned index = REG_COUNT;
    while (index < machine->mark_count && machine->loaded_from[index] != addr)
        index++;
    if (index == MAX_MARKS || mark_in(machine, addr) == MAX_MARKS)
        return -UNW_EINVAL;
    machine->mark_count += index == machine->mark_count;
    machine->loaded_from[index] = addr;
    *value = mark(index);
    return 0;
}

static int access_register(unw_addr_space_t space, unw_regnum_t reg, unw_word_t *value, int write,
                           void *argument)
{
    (void)space;
    if (write || reg > UNWIND_REG_PC)
        return -UNW_EBADREG;
    /* The program counter is real: the rule for a PLT computes with it. */
    *value = reg == UNWIND_REG_PC ? ((struct machine *)argument)->pc : mark((unsigned)reg);
    return 0;
}

static int find_function(unw_addr_space_t space, unw_word_t addr, unw_proc_info_t *info,
                         int need_unwind_info, void *argument)
{
    struct machine *machine = argument;
    const struct module *module = machine->module;
    struct span header = module->eh_frame_hdr;
    struct eh_frame_index index;
    if (!module_can_read(module, header.start, header.end - header.start) ||
        !eh_frame_read_index((const void *)header.start, header.end - header.start, &index))
        return REFUSAL;
    unw_dyn_info_t table = {
        .start_ip = module->code.start,
        .end_ip = module->code.end,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = header.start,
                  .table_data = header.start + index.offset,
                  .table_len = index.count},
    };
    if (!span_holds(module->code, addr) ||
        libunwind.search_unwind_table(space, addr, &table, info, need_unwind_info, argument) < 0)
        return REFUSAL;
    static struct mended_rules mended; /* under the lock */
    if (ARCH_MENDS_RULES && mended_rules_make(&mended, module, &index, addr))
        machine->mended = &mended;
    else if (ARCH_MENDS_RULES)
        machine->unsound = true; /* but a refusal now would leak what the search allocated */
    machine->function_start = info->start_ip;
    return 0;
}

static void release_function(unw_addr_space_t space, unw_proc_info_t *info, void *argument)
{
    (void)space, (void)info, (void)argument; /* libunwind frees what its own search allocated */
}

static int find_no_registered_code(unw_addr_space_t space, unw_word_t *addr, void *argument)
{
    (void)space, (void)argument;
    *addr = 0;
    return -UNW_ENOINFO;
}

/* `addr` as an offset from a register, or from the one loaded word that a rule can build on. */
static struct location locate(const struct machine *machine, struct rule *rule, uint64_t addr,
                              enum location_kind kind)
{
    unsigned index = mark_in(machine, addr);
    struct location location = {(int32_t)(addr - mark(index)), (uint8_t)index, (uint8_t)kind};
    if (index < REG_COUNT)
        return location;
    uint64_t source = index < MAX_MARKS ? machine->loaded_from[index] : 0;
    unsigned base = mark_in(machine, source);
    struct location indirect = location_saved(base, (int32_t)(source - mark(base)));
    if (base >= REG_COUNT || (rule->indirect.kind && !location_equal(rule->indirect, indirect)))
        return (struct location){0};
    rule->indirect = indirect;
    location.base = REG_INDIRECT;
    return location;
}

static struct location read_location(const struct machine *machine, unw_cursor_t *cursor,
                                     struct rule *rule, unw_regnum_t reg)
{
    unw_word_t value;
    if (libunwind.get_reg(cursor, reg, &value) < 0)
        return (struct location){0};
    unsigned index = mark_in(machine, value);
    if (index >= REG_COUNT && index < MAX_MARKS && value == mark(index))
        return locate(machine, rule, machine->loaded_from[index], LOCATION_SAVED);
    return locate(machine, rule, value, LOCATION_VALUE);
}

static bool step(struct rule *out, struct machine *machine)
{
    unw_cursor_t cursor;
    if (libunwind.init_remote(&cursor, address_space, machine) < 0)
        return false;
    int result = libunwind.step(&cursor);
    *out = (struct rule){0};
    if (result < 0 || !machine->function_start || machine->unsound)
        return false;
    if (result == 0)
        return true;
    out->reg[REG_SP] = read_location(machine, &cursor, out, UNW_REG_SP);
    out->return_addr = read_location(machine, &cursor, out, UNW_REG_IP);
    for (int reg = 0; reg < REG_COUNT; reg++)
        if (CALLEE_SAVED_REGS >> reg & 1)
            out->reg[reg] = read_location(machine, &cursor, out, reg);
    return out->reg[REG_SP].kind && out->return_addr.kind;
}

enum cfi_result cfi_rule(struct rule *out, uint64_t *function_start, const struct module *module,
                         uint64_t addr)
{
    if (!address_space || !module->eh_frame_hdr.end)
        return CFI_NONE;
    /* The fork may need a malloc lock that this thread holds, so all waits share one limit. */
    while (forks_under_way != this_thread_forks && monotonic_ns() - fork_start_ns < PATIENCE_NS)
        sys_sleep_ns(100 * NS_PER_US);
    if (!lock_wait(&lock, PATIENCE_NS))
        return CFI_BUSY;
    struct machine machine = {.module = module, .pc = addr, .mark_count = REG_COUNT};
    enum cfi_result result = CFI_BUSY;
    if (forks_under_way == this_thread_forks)
        result = step(out, &machine) ? CFI_FOUND : CFI_NONE;
    lock_release(&lock);
    *function_start = machine.function_start;
    return result;
}

void cfi_before_fork(void)
{
    this_thread_forks = true;
    fork_start_ns = monotonic_ns();
    forks_under_way++;
    for (uint64_t start_ns = monotonic_ns();
         lock.held && monotonic_ns() - start_ns < LOCK_PATIENCE_NS;)
        sys_sleep_ns(20 * NS_PER_US);
}

void cfi_after_fork(bool in_child)
{
    if (in_child) {
        forks_under_way = 0;
        lock_release(&lock);
    } else {
        forks_under_way--;
    }
    this_thread_forks = false;
}

#define QUOTE(name) #name
#define LOAD(library, member, name) (libunwind.member = dlsym(library, QUOTE(name)))

/* libunwind 1.6 opens a pipe as it starts, which only its local unwinder uses. Left open, that
 * would change the descriptors that the program gets. */
static void create_address_space(void)
{
    static unw_accessors_t accessors = {
        .find_proc_info = find_function,
        .put_unwind_info = release_function,
        .get_dyn_info_list_addr = find_no_registered_code,
        .access_mem = access_memory,
        .access_reg = access_register,
    };
    int lowest_free[2] = {-1, -1};
    sys(SYS_pipe2, lowest_free, 0);
    sys(SYS_close, lowest_free[0]);
    sys(SYS_close, lowest_free[1]);
    address_space = libunwind.create_addr_space(&accessors, 0);
    if (address_space)
        libunwind.set_caching_policy(address_space, UNW_CACHE_NONE);
    sys(SYS_close, lowest_free[0]);
    sys(SYS_close, lowest_free[1]);
}

static int leave_mask_alone(void)
{
    return 0;
}

/* libunwind sets the signal mask around its lock, through the C library, which unblocks the signal
 * for cancellation: a thread could then die holding our lock. Every signal is blocked already. */
static void disarm_mask_call(const struct reference *reference, void *unused)
{
    (void)unused;
    if (strcmp(reference->name, "sigprocmask") == 0 ||
        strcmp(reference->name, "pthread_sigmask") == 0)
        reference_set(reference, leave_mask_alone);
}

static void disarm_mask_calls(void *library)
{
    struct link_map *map;
    if (dlinfo(library, RTLD_DI_LINKMAP, &map) < 0)
        return;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)map->l_addr;
    struct dl_phdr_info object = {.dlpi_addr = map->l_addr,
                                  .dlpi_phdr = (const Elf64_Phdr *)(map->l_addr + header->e_phoff),
                                  .dlpi_phnum = header->e_phnum};
    references_visit(&object, disarm_mask_call, NULL);
}

const char *cfi_start(void)
{
    /* In a namespace of its own. In the program's, libunwind would take over C++ exceptions, and
     * the liblzma that it needs would stand in for one that the program loads later. */
    void *library = dlmopen(LM_ID_NEWLM, LIBUNWIND_DIR ARCH_LIBUNWIND_NAME, RTLD_NOW);
    if (!library)
        library = dlmopen(LM_ID_NEWLM, ARCH_LIBUNWIND_NAME, RTLD_NOW);
    if (!library || !LOAD(library, create_addr_space, unw_create_addr_space) ||
        !LOAD(library, set_caching_policy, unw_set_caching_policy) ||
        !LOAD(library, init_remote, unw_init_remote) || !LOAD(library, step, unw_step) ||
        !LOAD(library, get_reg, unw_get_reg) ||
        !LOAD(library, search_unwind_table, UNW_OBJ(dwarf_search_unwind_table)))
        return dlerror();
    create_address_space();
    disarm_mask_calls(library);
    return NULL;
}
