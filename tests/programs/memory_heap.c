/* SPDX-License-Identifier: BSD-3-Clause */
/* Allocations whose bytes, calls, leaks and peak are known. The argument names the case. */
#define _GNU_SOURCE
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CASE __attribute__((noinline)) static
#define MB ((size_t)1 << 20)

static void *volatile sink;

CASE void leak_family(void)
{
    void *block;
    sink = malloc(1);
    sink = calloc(2, 10);
    sink = realloc(malloc(7), 300);
    sink = aligned_alloc(64, 4096);
    sink = memalign(256, 50000);
    sink = posix_memalign(&block, 4096, 600000) ? NULL : block;
    sink = valloc(7000000);
    sink = reallocarray(NULL, 8, 10);
    sink = strdup("123456789");
}

CASE void leak_half(void)
{
    for (int i = 0; i < 1000; i++) {
        sink = malloc(100);
        if (i % 2)
            free(sink);
    }
}

CASE void fail_to_grow(void)
{
    volatile size_t too_much = SIZE_MAX / 2;
    void *block = malloc(123);
    sink = malloc(too_much);
    sink = realloc(block, too_much) ?: block;
}

static void *handed[5000];

static void *free_handed(void *none)
{
    for (size_t i = 0; i < 5000; i++)
        free(handed[i]);
    return none;
}

CASE void hand_over(void)
{
    for (size_t i = 0; i < 5000; i++)
        handed[i] = malloc(40);
}

/* Leaves 1 MB at each end of the first mapping, and 3 MB of the second. */
CASE void map_and_trim(void)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS;
    char *first = mmap(NULL, 4 * MB, PROT_READ | PROT_WRITE, flags, -1, 0);
    munmap(first + MB, 2 * MB);
    sink = mremap(mmap(NULL, MB, PROT_READ | PROT_WRITE, flags, -1, 0), MB, 3 * MB, MREMAP_MAYMOVE);
    sink = mmap(NULL, 1000 * MB, PROT_NONE, flags, -1, 0);
}

static void leaks(void)
{
    leak_family();
    leak_half();
    fail_to_grow();
    hand_over();
    pthread_t thread;
    pthread_create(&thread, NULL, free_handed, NULL);
    pthread_join(thread, NULL);
    map_and_trim();
}

#define ALLOCATOR(name)                                                                            \
    CASE void *name(size_t size)                                                                   \
    {                                                                                              \
        sink = malloc(size);                                                                       \
        usleep(20000);                                                                             \
        return sink;                                                                               \
    }
ALLOCATOR(before_peak)
ALLOCATOR(lasting)
ALLOCATOR(at_peak)
ALLOCATOR(after_peak)

static void peak(void)
{
    void *kept = lasting(10 * MB);
    free(before_peak(20 * MB));
    free(at_peak(30 * MB));
    free(after_peak(25 * MB));
    free(kept);
}

CASE void tiny(void)
{
    sink = malloc(16);
}

CASE void middling(void)
{
    sink = malloc(1008);
}

/* Each turn is a power of two long, which a fixed interval would keep in step with. */
static void pattern(void)
{
    for (int i = 0; i < 1000000; i++) {
        tiny();
        free(sink);
        middling();
        free(sink);
    }
    lasting(40000);
}

/* These have the same stack pointer and return address at the call of malloc. */
CASE void shared(size_t size)
{
    sink = malloc(size);
}

#define CALLER(name, size)                                                                         \
    CASE void name(size_t room)                                                                    \
    {                                                                                              \
        sink = __builtin_alloca(room + 1);                                                         \
        shared(size);                                                                              \
        sink = NULL;                                                                               \
    }
CALLER(first_caller, 1)
CALLER(second_caller, 1000)

static void callers(void)
{
    for (size_t i = 0; i < 999; i++) {
        first_caller(i % 7 * 16);
        second_caller(i % 5 * 16);
    }
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    if (!strcmp(name, "leaks") || !strcmp(name, "killed"))
        leaks();
    if (!strcmp(name, "killed"))
        raise(SIGTERM);
    if (!strcmp(name, "peak"))
        peak();
    if (!strcmp(name, "pattern"))
        pattern();
    if (!strcmp(name, "callers"))
        callers();
    return 0;
}
