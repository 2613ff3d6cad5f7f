/* SPDX-License-Identifier: BSD-3-Clause */
/* Arrays whose first touch and use are known. The first argument names the case. In "serial" and
 * "parallel", two threads then use a half each; with a second argument, each is bound to a CPU. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/mempolicy.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CASE __attribute__((noinline)) static
#define MB ((size_t)1 << 20)
#define WORDS (32 * MB / sizeof(uint64_t))
#ifndef TEAM_SECONDS
#define TEAM_SECONDS 0.3
#endif
#define INDICES (1 << 16)

static volatile uint64_t sink;
static uint64_t *grid;
static int binds;
uint64_t table[WORDS];

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

CASE void make_grid(void)
{
    grid = malloc(WORDS * sizeof *grid);
    madvise((void *)((uintptr_t)grid & ~4095ul), 32 * MB + 4096, MADV_NOHUGEPAGE);
}

CASE void init(volatile uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i += 64)
        words[i] = i;
}

CASE uint32_t *make_indices(size_t count)
{
    uint32_t *indices = malloc(INDICES * sizeof *indices);
    for (uint64_t i = 0, state = 1; i < INDICES; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        indices[i] = (uint32_t)((state >> 33) % count);
    }
    return indices;
}

CASE void gather(const uint64_t *words, size_t count, double seconds)
{
    uint32_t *indices = make_indices(2 * count / 3);
    for (double end = cpu_seconds() + seconds; cpu_seconds() < end;) {
        const uint64_t *from = words + sink % (count / 3);
        uint64_t sum = sink * 31 + 4099;
        for (size_t i = 0; i < INDICES; i++)
            sum += from[indices[i]];
        sink = sum;
    }
    free(indices);
}

static void bind_to(size_t cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    if (binds)
        sched_setaffinity(0, sizeof set, &set);
}

static void *work(void *argument)
{
    size_t half = (size_t)argument % 2;
    bind_to(half);
    if ((size_t)argument >= 2)
        init(grid + half * WORDS / 2, WORDS / 2);
    gather(grid + half * WORDS / 2, WORDS / 2, TEAM_SECONDS);
    return NULL;
}

static void team(size_t is_parallel)
{
    bind_to(0);
    make_grid();
    if (!is_parallel)
        init(grid, WORDS);
    pthread_t thread;
    pthread_create(&thread, NULL, work, (void *)(2 * is_parallel + 1));
    work((void *)(2 * is_parallel));
    pthread_join(thread, NULL);
}

#define BLOCK(name)                                                                                \
    CASE void *name(void)                                                                          \
    {                                                                                              \
        void *volatile block = malloc(8 * MB);                                                     \
        return block;                                                                              \
    }
BLOCK(first_tenant)
BLOCK(second_tenant)
BLOCK(read_buffer)
BLOCK(to_grow)
BLOCK(touched_twice)

CASE void *grow(void *block)
{
    void *volatile grown = realloc(block, 12 * MB);
    return grown;
}

CASE void *huge(void)
{
    char *block = mmap(NULL, 18 * MB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(block, 18 * MB, MADV_NOHUGEPAGE); /* or its ends could share a page with a neighbour */
    block += -(uintptr_t)block % (2 * MB);
    madvise(block, 16 * MB, MADV_HUGEPAGE);
    return block;
}

CASE void clear_one(void *block, size_t size)
{
    memset(block, 1, size);
    sink = *(volatile uint8_t *)block;
}

CASE void clear_other(void *block, size_t size)
{
    memset(block, 2, size);
    sink = *(volatile uint8_t *)block;
}

static int awkward(void)
{
    mallopt(M_MMAP_THRESHOLD, MB);
    void *block = first_tenant();
    clear_one(block, 8 * MB);
    free(block);
    block = second_tenant();
    clear_other(block, 4 * MB);
    free(block);

    block = to_grow();
    init(block, MB);
    init(grow(block), 3 * MB / 2);
    init(huge(), 2 * MB);
    init(table, WORDS / 4);

    block = touched_twice();
    init(block, MB);
    if (fork() == 0)
        _exit(0);
    wait(NULL);
    init(block, MB);
    return read(open("/dev/zero", O_RDONLY), read_buffer(), 8 * MB) != 8 * MB;
}

/* Gives a large mapping back a page at a time. */
static int creep(void)
{
    size_t page = (size_t)getpagesize();
    char *block = mmap(NULL, 4096 * MB, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    for (size_t i = 0; block != MAP_FAILED && i < 5000; i++)
        munmap(block + i * page, page);
    return block == MAP_FAILED;
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    binds = argc > 2;
    if (!strcmp(name, "interleaved"))
        syscall(SYS_set_mempolicy, MPOL_INTERLEAVE, &(unsigned long){3}, 8);
    if (!strcmp(name, "serial") || !strcmp(name, "parallel") || !strcmp(name, "interleaved"))
        team(*name == 'p');
    if (!strcmp(name, "gather")) {
        make_grid();
        init(grid, WORDS);
        init(table, WORDS);
        gather(grid, WORDS, 0.6);
        gather(table, WORDS, 0.3);
    }
    if (!strcmp(name, "creep"))
        return creep();
    return !strcmp(name, "awkward") ? awkward() : 0;
}
