/* SPDX-License-Identifier: BSD-3-Clause */
/* Every kind of frame that a compiler makes. */
#include "tests/unit/unwind_work.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define APART __attribute__((noinline))

static volatile int sink, length = 24;

APART static int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

APART static void use(char *bytes)
{
    sink += snprintf(bytes, (size_t)length, "%d %.2f", sink, 0.5);
}

/* The stack pointer is found through memory. */
APART static void realigned_with_array(void)
{
    _Alignas(64) char aligned[64];
    char variable[length];
    use(aligned);
    use(variable);
}

APART static void large_frame(void)
{
    char bytes[70000];
    use(bytes);
}

APART static int choose(int value)
{
    switch (value) {
    case 0:
        return sink + 3;
    case 1:
        return sink * 5;
    case 2:
        return (int)clock() > 0;
    case 3:
        return sink / 7;
    case 4:
        return choose(value - 1) * choose(value - 2);
    default:
        return 0;
    }
}

#if defined __aarch64__ && !defined __clang__
#include <sys/auxv.h>

/* The frame's size depends on the CPU's vector length. */
APART __attribute__((target("+sve"))) static void scalable_leaf(void)
{
    volatile __SVInt8_t vector;
    __asm__ volatile("" : "=m"(vector));
}

APART __attribute__((target("+sve"))) static void scalable_frame(void)
{
    __SVInt8_t vector;
    char bytes[32];
    __asm__ volatile("" : "=m"(vector));
    use(bytes);
    scalable_leaf();
    sink++;
}

/* libunwind would take a function with a rule for a register that it does not know, here z24, for
 * one with no frame. */
APART static void unknown_rule(void)
{
    volatile char bytes[64];
    __asm__ volatile(".cfi_undefined 120" : "=m"(bytes));
}

static void particular_to_cpu(void)
{
    unknown_rule();
    if (getauxval(AT_HWCAP) & HWCAP_SVE)
        scalable_frame();
}
#else
static void particular_to_cpu(void)
{
}
#endif

void WORK(void)
{
    int numbers[24];
    for (int i = 0; i < 24; i++)
        numbers[i] = (i * 7) % 11;
    qsort(numbers, 24, sizeof *numbers, compare); /* through the PLT and lazy binding */
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now); /* the vDSO */
    realigned_with_array();
    large_frame();
    particular_to_cpu();
    for (int i = 0; i < 6; i++)
        sink += choose(i + length - 24);
}
