/* SPDX-License-Identifier: BSD-3-Clause */
/* OpenMP at its most awkward: tiny regions, teams that change size, openers that end, nesting past
 * any limit, every kind of lock, and a fork and an exit inside regions. It prints a checksum. */
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

static _Atomic long sum;

static void nest(int depth)
{
#pragma omp parallel num_threads(2)
    {
        sum++;
        if (depth && omp_get_thread_num() == 0)
            nest(depth - 1);
    }
}

static void *open_regions(void *unused)
{
    for (int i = 0; i < 200; i++) {
#pragma omp parallel num_threads(2 + i % 2)
        sum++;
    }
    return unused;
}

static void take_locks(void)
{
    omp_nest_lock_t locks[12];
    for (int i = 0; i < 12; i++)
        omp_init_nest_lock(&locks[i]);
#pragma omp parallel for ordered schedule(dynamic)
    for (int turn = 0; turn < 100; turn++) {
        for (int i = 0; i < 24; i++)
            omp_set_nest_lock(&locks[i / 2]);
        sum += omp_test_nest_lock(&locks[0]);
        omp_unset_nest_lock(&locks[0]);
        for (int i = 0; i < 24; i++)
            omp_unset_nest_lock(&locks[i % 12]);
#pragma omp ordered
        sum += turn;
    }
}

static void share_work(void)
{
#pragma omp parallel sections
    {
        sum += 3;
#pragma omp section
        sum += 5;
    }
#pragma omp parallel
    {
        int copied = 0;
#pragma omp single copyprivate(copied)
        copied = 7;
#pragma omp for schedule(runtime)
        for (int i = 0; i < 9; i++)
            sum += copied;
    }
}

static APART void *allocate(size_t size)
{
    void *volatile block = malloc(size);
    return block;
}

static APART void allocate_in_region(size_t size)
{
#pragma omp parallel
    free(allocate(size));
    STAY();
}

static APART void small(void)
{
    allocate_in_region(1000);
    STAY();
}

static APART void large(void)
{
    allocate_in_region(3000);
    STAY();
}

int main(void)
{
    omp_set_max_active_levels(3);
    nest(12);
    for (int i = 0; i < 10; i++) {
        pthread_t threads[2];
        for (int t = 0; t < 2; t++)
            pthread_create(&threads[t], NULL, open_regions, NULL);
        for (int t = 0; t < 2; t++)
            pthread_join(threads[t], NULL);
        small();
        large();
    }
    take_locks();
    share_work();
#pragma omp parallel
#pragma omp master
    {
        if (fork() == 0)
            _exit(0);
        wait(NULL);
        printf("%ld\n", (long)sum);
        fflush(stdout);
        _exit(0);
    }
}
