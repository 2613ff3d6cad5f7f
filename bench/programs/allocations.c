/* SPDX-License-Identifier: BSD-3-Clause */
/* allocations THREADS PAIRS: each thread calls malloc and free that often, 20 calls deep. Prints
 * the nanoseconds of elapsed time for each pair. With no argument, it prints the nanoseconds that
 * the first touch of each page of 128 MB takes. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define MAX_THREADS 256

static long pairs;

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

__attribute__((noinline)) static void level_0(void)
{
    for (long i = 0; i < pairs; i++) {
        void *volatile block = malloc(16 + (size_t)i % 16 * 16);
        free(block);
    }
}

#define LEVEL(name, next)                                                                          \
    __attribute__((noinline)) static void name(void)                                               \
    {                                                                                              \
        next();                                                                                    \
    }
#define FIVE_LEVELS(name, next)                                                                    \
    LEVEL(name##_a, next)                                                                          \
    LEVEL(name##_b, name##_a)                                                                      \
    LEVEL(name##_c, name##_b) LEVEL(name##_d, name##_c) LEVEL(name, name##_d)
FIVE_LEVELS(level_5, level_0)
FIVE_LEVELS(level_10, level_5)
FIVE_LEVELS(level_15, level_10)
FIVE_LEVELS(level_20, level_15)

static void *run(void *none)
{
    level_20();
    return none;
}

static double touch(void)
{
    size_t size = (size_t)128 << 20, page = 4096, pages = size / page;
    double start_ns = now_ns();
    volatile char *block = malloc(size);
    for (size_t i = 0; i < size; i += page)
        block[i] = 1;
    double each_ns = (now_ns() - start_ns) / (double)pages;
    free((void *)block);
    return each_ns;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return printf("%g\n", touch()) < 0;
    long count = strtol(argv[1], NULL, 10) % MAX_THREADS;
    pairs = strtol(argv[2], NULL, 10);
    pthread_t threads[MAX_THREADS];
    double start_ns = now_ns();
    for (long i = 1; i < count; i++)
        pthread_create(&threads[i], NULL, run, NULL);
    run(NULL);
    for (long i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
    printf("%g\n", (now_ns() - start_ns) / (double)pairs);
    return 0;
}
