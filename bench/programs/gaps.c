/* SPDX-License-Identifier: BSD-3-Clause */
/* gaps.c - `gaps FRAMES [--empty-handler]` prints the microseconds that one sample takes from it.
 * At the bottom of a chain of seven distinct functions it reads the cycle counter, and keeps each
 * gap over 2 us. At 4 kHz samples far outnumber other interruptions, so the median gap is theirs.
 */
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "busy.h"
#include "empty_handler.h"

enum {
    GAPS = 2000,
    OTHER_FRAMES = 5, /* watch, main, and the three that call main */
};

static uint64_t gaps[GAPS], shortest_gap;

static inline uint64_t read_counter(void)
{
#ifdef __aarch64__
    uint64_t count;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
#else
    return __builtin_ia32_rdtsc();
#endif
}

__attribute__((noipa)) static void watch(void)
{
    uint64_t before = read_counter();
    for (int count = 0; count < GAPS;) {
        uint64_t now = read_counter();
        if (now - before > shortest_gap)
            gaps[count++] = now - before;
        before = now;
    }
}

#define LINK(name, next)                                                                           \
    __attribute__((noipa)) static void name(long frames)                                           \
    {                                                                                              \
        if (frames > 1)                                                                            \
            next(frames - 1);                                                                      \
        else                                                                                       \
            watch();                                                                               \
    }

static void link1(long frames);
LINK(link7, link1)
LINK(link6, link7)
LINK(link5, link6)
LINK(link4, link5)
LINK(link3, link4)
LINK(link2, link3)
LINK(link1, link2)

static double cycles_per_us(void)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    uint64_t cycles = read_counter();
    spin(30000000);
    cycles = read_counter() - cycles;
    clock_gettime(CLOCK_MONOTONIC, &end);
    return cycles / ((end.tv_sec - start.tv_sec) * 1e6 + (end.tv_nsec - start.tv_nsec) / 1e3);
}

static int compare(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(1, "usage: gaps FRAMES [--empty-handler]");
    if (argc > 2)
        start_empty_handler(4000);
    double rate = cycles_per_us();
    shortest_gap = 2 * rate;
    link1(strtol(argv[1], NULL, 10) - OTHER_FRAMES);
    qsort(gaps, GAPS, sizeof *gaps, compare);
    uint64_t median = gaps[GAPS / 2];
    printf("%.3f\n", median / rate);
    return 0;
}
