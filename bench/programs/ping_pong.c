/* SPDX-License-Identifier: BSD-3-Clause */
/* Prints the one-way latency of 8 bytes between two ranks, in ns: the median over batches, so that
 * a rank that loses its CPU spoils only a few. */
#include <mpi.h>
#include <stdio.h>

#include "median.h"

#define BATCHES 301
#define ROUND_TRIPS 2000

int main(int argc, char **argv)
{
    int rank;
    double ball = 0, seconds[BATCHES];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = MPI_Wtime();
        for (int trip = 0; trip < ROUND_TRIPS; trip++) {
            if (rank == 0)
                MPI_Send(&ball, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
            MPI_Recv(&ball, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            if (rank == 1)
                MPI_Send(&ball, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
        }
        seconds[batch] = MPI_Wtime() - start;
    }
    if (rank == 0)
        printf("%.1f\n", median(seconds, BATCHES) / ROUND_TRIPS / 2 * 1e9);
    return MPI_Finalize();
}
