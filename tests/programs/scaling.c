/* SPDX-License-Identifier: BSD-3-Clause */
/* scaling SHARED REPLICATED SERIAL: seconds of work that the ranks (or with -fopenmp, the threads)
 * divide, that each repeats, and that the first does while the others wait. */
#include <stdlib.h>

#include "work.h"

#ifdef _OPENMP
#include <omp.h>
#else
#include <mpi.h>
#endif

APART static void solve(double seconds)
{
    burn(seconds);
}

APART static void build_mesh(double seconds)
{
    double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + seconds;
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < end)
        for (int i = 0; i < 200000; i++) /* the replicated loop */
            STAY();
}

APART static void write_results(double seconds)
{
    burn(seconds);
    STAY();
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    double shared = strtod(argv[1], NULL), replicated = strtod(argv[2], NULL);
    double serial = strtod(argv[3], NULL);
#ifdef _OPENMP
#pragma omp parallel
    {
        build_mesh(replicated);
        solve(shared / omp_get_num_threads());
        STAY();
    }
    write_results(serial);
#else
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    build_mesh(replicated);
    solve(shared / size);
    if (serial > 0) {
        if (rank == 0)
            write_results(serial);
        MPI_Barrier(MPI_COMM_WORLD); /* the wait */
    }
    MPI_Finalize();
#endif
    return 0;
}
