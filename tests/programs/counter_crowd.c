/* SPDX-License-Identifier: BSD-3-Clause */
/* 128 threads, all alive at once, each with 200 page faults in `touch`. While they are, the program
 * opens as many files as its argument says. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "work.h"

enum {
    THREADS = 128,
    PAGES = 200,
};

static pthread_barrier_t all_there;

APART static void touch(void)
{
    long page = sysconf(_SC_PAGESIZE);
    volatile char *block =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)block, PAGES * page, MADV_NOHUGEPAGE);
    for (long i = 0; i < PAGES; i++)
        block[i * page] = 1;
}

static void *work(void *unused)
{
    pthread_barrier_wait(&all_there);
    touch();
    pthread_barrier_wait(&all_there);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&all_there, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, work, NULL))
            return 1;
    pthread_barrier_wait(&all_there);
    for (long files = argc > 1 ? strtol(argv[1], NULL, 10) : 0; files > 0; files--)
        if (open("/dev/null", O_RDONLY) < 0)
            return 2;
    pthread_barrier_wait(&all_there);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
