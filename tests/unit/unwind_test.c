/* SPDX-License-Identifier: BSD-3-Clause */
/* Runs code one instruction at a time, unwinds at every one, and compares the result with a stack
 * kept by watching the calls and returns. */
#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "hpcrun/runtime/cct.h"
#include "hpcrun/unwind/unwind.h"
#include "lib/base/hash.h"
#include "tests/unit/unwind_work.h"

#define TRAP_FLAG 0x100
#define MAX_DEPTH 256

static struct {
    struct {
        uint64_t slot, return_addr;
    } calls[MAX_DEPTH];
    size_t depth;
    uint64_t last_pc, last_sp;
    unsigned steps, partial, wrong, decoded;
} watch;

static uint64_t runtime_addr(uint64_t frame)
{
    return module_by_id(frame_module(frame))->bias + frame_file_addr(frame);
}

static void follow_calls(uint64_t pc, uint64_t sp)
{
    while (watch.depth && watch.calls[watch.depth - 1].slot < sp)
        watch.depth--;
    uint64_t pushed = *(const uint64_t *)sp;
    if (sp == watch.last_sp - 8 && pushed - watch.last_pc <= 8 && pushed != pc) {
        watch.calls[watch.depth].slot = sp;
        watch.calls[watch.depth++].return_addr = pushed;
    }
    watch.last_pc = pc;
    watch.last_sp = sp;
}

static void on_step(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    struct registers registers;
    arch_registers_of(&registers, &((ucontext_t *)context)->uc_mcontext);
    follow_calls(registers.pc, registers.value[REG_SP]);

    uint64_t frames[MAX_DEPTH];
    struct unwind job = {.retain_recursion = true, .frames = frames, .max_depth = MAX_DEPTH};
    unwind(&job, &registers);
    bool right = job.depth && runtime_addr(frames[0]) == registers.pc;
    for (size_t i = 1; i < job.depth && i <= watch.depth; i++)
        right &= runtime_addr(frames[i]) == watch.calls[watch.depth - i].return_addr - 1;
    watch.steps++;
    watch.wrong += !right;
    watch.partial += job.end != UNWIND_COMPLETE;
    watch.decoded += job.decoded;
}

/* In a handler, as code that pushed the flags itself would have no rule for that. */
static void toggle_stepping(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] ^= TRAP_FLAG;
}

static void step_through(void (*work)(void), unsigned least_steps)
{
    memset(&watch, 0, sizeof watch);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = toggle_stepping, .sa_flags = SA_SIGINFO},
              NULL);
    raise(SIGUSR1);
    work();
    raise(SIGUSR1);
    assert_in_range(watch.steps, least_steps, UINT32_MAX);
    assert_int_equal(watch.wrong, 0);
    assert_int_equal(watch.partial, 0);
}

static void with_unwind_tables(void **state)
{
    (void)state;
    step_through(work_with_tables, 5000);
}

static void without_unwind_tables(void **state)
{
    (void)state;
    step_through(work_without_tables, 5000);
    assert_in_range(watch.decoded, 4000, UINT32_MAX);
}

static void load_library(void)
{
    void *library = dlopen("libanl.so.1", RTLD_LAZY);
    if (library)
        dlclose(library);
}

static void through_the_loader(void **state)
{
    (void)state;
    step_through(load_library, 10000);
}

/* The registers and the stack are noise, with real code addresses mixed in to keep the walk going.
 */
static void garbage_never_faults(void **state)
{
    (void)state;
    static uint64_t stack[512];
    uint64_t seed = 1, frames[MAX_DEPTH];
    size_t deepest = 0;
    for (int round = 0; round < 3000; round++) {
        for (size_t i = 0; i < 512; i++) {
            seed = hash_mix(seed, i);
            uint64_t choices[] = {seed, (uint64_t)qsort + seed % 40000,
                                  (uint64_t)&stack[seed % 512], seed % 8192};
            stack[i] = choices[(seed >> 40) % 4];
        }
        struct registers registers = {.pc = (uint64_t)qsort + seed % 40000};
        memcpy(registers.value, stack, sizeof registers.value);
        registers.value[REG_SP] = round % 8 ? (uint64_t)&stack[64] : seed;
        struct unwind job = {.frames = frames, .max_depth = MAX_DEPTH};
        unwind(&job, &registers);
        assert_int_not_equal(job.end, UNWIND_COMPLETE);
        deepest = job.depth > deepest ? job.depth : deepest;
    }
    assert_in_range(deepest, 3, MAX_DEPTH);
}

int main(void)
{
    if (!unwind_start())
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_unwind_tables),
        cmocka_unit_test(without_unwind_tables),
        cmocka_unit_test(through_the_loader),
        cmocka_unit_test(garbage_never_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
