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
    for (int i = 0; i < 6; i++)
        sink += choose(i + length - 24);
}
