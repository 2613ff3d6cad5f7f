/* SPDX-License-Identifier: BSD-3-Clause */
/* Opens parallel regions from deep in the stack, in turns (turns.c) of COUNT each.
 *
 *     regions DEPTH COUNT ELEMENTS [--empty-handler] */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#include "empty_handler.h"

static long count, elements;
static double *cells;

static void sweep(void)
{
#pragma omp parallel for
    for (long i = 0; i < elements; i++)
        cells[i] = cells[i] * 0.5 + 1;
}

static void nothing(void)
{
#pragma omp parallel
    __asm__ volatile("");
}

__attribute__((noinline)) static double time_regions(long depth)
{
    if (depth) {
        volatile double seconds = time_regions(depth - 1);
        return seconds;
    }
    double start = omp_get_wtime();
    for (long i = 0; i < count; i++)
        (elements ? sweep : nothing)();
    return omp_get_wtime() - start;
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    count = strtol(argv[2], NULL, 10);
    elements = strtol(argv[3], NULL, 10);
    cells = calloc((size_t)elements + 1, sizeof *cells);
#pragma omp parallel
    if (argc > 4)
        start_empty_handler(200);
    do {
        printf("%.1f\n", 1e9 * time_regions(strtol(argv[1], NULL, 10)) / (double)count);
    } while (fflush(stdout) == 0 && raise(SIGSTOP) == 0);
    return 1;
}
