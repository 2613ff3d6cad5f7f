/* SPDX-License-Identifier: BSD-3-Clause */
/* Ranks that have OpenMP threads, but do all their work on one. Rank 0 has twice as much. */
#include <mpi.h>

#include "work.h"

static APART void on_one_thread(double seconds)
{
    burn(seconds);
}

int main(int argc, char **argv)
{
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 4; step++) {
#pragma omp parallel
        STAY();
        on_one_thread(rank ? 0.06 : 0.12);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
