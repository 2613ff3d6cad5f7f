/* SPDX-License-Identifier: BSD-3-Clause */
/* Runs code one instruction at a time, unwinds at every one, and compares the result with a stack
 * kept by watching the calls and returns. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hpcrun/runtime/cct.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/unwind/unwind.h"
#include "lib/base/hash.h"
#include "tests/unit/check.h"
#include "tests/unit/stepper.h"
#include "tests/unit/unwind_work.h"

#define MAX_DEPTH STEPPER_MAX_DEPTH

struct process process; /* the unwinder asks it where main is */

static struct {
    unsigned steps, partial, wrong, decoded;
    uint64_t failed_frame;
} watch;

static uint64_t runtime_addr(uint64_t frame)
{
    return module_by_id(frame_module(frame))->bias + frame_file_addr(frame);
}

static void check_step(const struct step *step)
{
    uint64_t frames[MAX_DEPTH];
    uint64_t sp = step->registers.value[REG_SP];
    struct unwind job = {.stack = {sp, (uint64_t)environ},
                         .retain_recursion = true,
                         .frames = frames,
                         .max_depth = MAX_DEPTH};
    unwind(&job, &step->registers);
    bool right = job.depth && runtime_addr(frames[0]) == step->registers.pc;
    for (size_t i = 1; i < job.depth && i <= step->depth; i++)
        right &= runtime_addr(frames[i]) == step->return_addrs[step->depth - i] - 1;
    watch.steps++;
    watch.wrong += !right;
    watch.partial += job.end != UNWIND_COMPLETE;
    watch.decoded += job.decoded;
    if (!right || job.end != UNWIND_COMPLETE)
        watch.failed_frame = watch.failed_frame ?: frames[0];
}

static void step_through(void (*work)(void), unsigned least_steps)
{
    memset(&watch, 0, sizeof watch);
    stepper_run(work, check_step);
    if (watch.failed_frame)
        print_error("first at %#lx in %s\n", frame_file_addr(watch.failed_frame),
                    module_by_id(frame_module(watch.failed_frame))->path);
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

/* An argument is a pattern for the tests to skip. */
int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_skip_filter(argv[1]);
    stepper_start();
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
