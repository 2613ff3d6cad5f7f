/* SPDX-License-Identifier: BSD-3-Clause */
/* ring_steps [STEPS [MICROSECONDS [TIMES]]]: ranks in a ring compute, swap edges with both
 * neighbours and sum up. Rank 1 works TIMES as long again in `extra`. With OpenMP, threads share
 * `relax`. */
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

#define KEEP __attribute__((noinline))

static volatile double result;

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline __attribute__((always_inline)) void spin(double seconds)
{
    double sum = 1;
    for (double end = cpu_seconds() + seconds; cpu_seconds() < end;)
        for (int i = 0; i < 10000; i++)
            sum = sum * 0.999 + i;
    result = sum;
}

KEEP static void smooth(double seconds)
{
    spin(seconds);
}

KEEP static void relax(int level, double seconds)
{
    spin(seconds / 2);
    smooth(seconds / 2);
    if (level)
        relax(level - 1, seconds);
    result = level;
}

KEEP static void extra(double seconds)
{
    spin(seconds);
}

int main(int argc, char **argv)
{
    int rank, size, level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 10;
    double seconds = (argc > 2 ? strtod(argv[2], NULL) : 5000) / 1e6;
    double times = argc > 3 ? strtod(argv[3], NULL) : 3;
    double *edges = calloc(2048, sizeof *edges), sum;
    int left = (rank + size - 1) % size, right = (rank + 1) % size;
    for (long step = 0; step < steps; step++) {
#pragma omp parallel
        relax(3, seconds / 4);
        if (rank == 1)
            extra(times * seconds);
        MPI_Sendrecv(edges, 64, MPI_DOUBLE, left, 0, edges + 1024, 64, MPI_DOUBLE, right, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Sendrecv(edges, 64, MPI_DOUBLE, right, 1, edges + 1024, 64, MPI_DOUBLE, left, 1,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Allreduce(edges, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    free(edges);
    return MPI_Finalize();
}
