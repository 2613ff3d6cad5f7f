/* SPDX-License-Identifier: BSD-3-Clause */
/* Usage: view_split [SECONDS [FILE]]
 * Spends 3/4 of its CPU time below heavy() and 1/4 below light(), nearly all in one inlined loop.
 * With FILE, it creates that when done, and then works on for as long as it exists. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static volatile double sink;

static inline __attribute__((always_inline)) void relax(void)
{
    for (int i = 0; i < 500000; i++) /* the hot loop */
        sink = sink * 0.5 + i;
}

__attribute__((noinline)) static void work(double seconds)
{
    clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC);
    while (clock() < end)
        relax();
}

__attribute__((noinline)) static void heavy(double seconds)
{
    work(0.75 * seconds);
    sink = 1; /* no tail call */
}

__attribute__((noinline)) static void light(double seconds)
{
    work(0.25 * seconds);
    sink = 2;
}

int main(int argc, char **argv)
{
    double seconds = argc > 1 ? strtod(argv[1], NULL) : 1;
    heavy(seconds);
    light(seconds);
    FILE *flag = argc > 2 ? fopen(argv[2], "w") : NULL;
    if (flag && fclose(flag) == 0)
        while (access(argv[2], F_OK) == 0)
            work(0.01);
    return 0;
}
