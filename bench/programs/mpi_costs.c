/* SPDX-License-Identifier: BSD-3-Clause */
/* Prints the nanoseconds of one call in a halo exchange that a rank has with itself: the median
 * over batches, which leaves out the time that other programs take. */
#include <mpi.h>
#include <stdio.h>

#include "median.h"

#define BATCHES 101
#define EXCHANGES 2000

static double time_call(void)
{
    static double in[64], out[64];
    double start = MPI_Wtime();
    for (int i = 0; i < EXCHANGES; i++) {
        MPI_Request request;
        MPI_Irecv(in, 64, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);
        MPI_Send(out, 64, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    return (MPI_Wtime() - start) / EXCHANGES / 3 * 1e9;
}

int main(int argc, char **argv)
{
    double figures[BATCHES];
    MPI_Init(&argc, &argv);
    for (int i = 0; i < BATCHES; i++)
        figures[i] = time_call();
    printf("%f\n", median(figures, BATCHES));
    return MPI_Finalize();
}
