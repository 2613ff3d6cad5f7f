/* SPDX-License-Identifier: BSD-3-Clause */
/* Ranks with different numbers of threads, and a forked child: the shapes that Hatchet needs
 * padded. The work has nested loops, nested inlining and recursion. */
#include <mpi.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile double sink;

static inline __attribute__((always_inline)) void inner(int count)
{
    for (int i = 0; i < count; i++)
        sink = sink * 0.5 + i;
}

static inline __attribute__((always_inline)) void outer(int count)
{
    for (int i = 0; i < count; i++)
        inner(count);
}

__attribute__((noinline)) static void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    for (int i = 0; i < 500; i++) {
        outer(100 + depth);
        for (int j = 0; j < 5000; j++)
            sink = sink + j;
    }
}

int main(int argc, char **argv)
{
    if (fork() == 0) {
        descend(1);
        _exit(0);
    }
    wait(NULL);
    int rank, provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#pragma omp parallel num_threads(rank + 2)
    descend(3);
    return MPI_Finalize();
}
