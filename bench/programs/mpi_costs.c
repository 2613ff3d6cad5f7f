/* SPDX-License-Identifier: BSD-3-Clause */
/* `mpi_costs call` prints the nanoseconds of one call in a halo exchange that a rank has with
 * itself. `mpi_costs clock` prints the percentage of a busy loop's time that interruptions take.
 * Both are medians over batches, which leaves out the time that other programs take. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#include "median.h"

#define BATCHES 101
#define EXCHANGES 2000
#define WINDOW_SECONDS 0.02
#define SHORTEST_GAP 2e-6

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

static double time_interruptions(void)
{
    double start = MPI_Wtime(), before = start, lost = 0;
    while (before - start < WINDOW_SECONDS) {
        double now = MPI_Wtime();
        lost += now - before > SHORTEST_GAP ? now - before : 0;
        before = now;
    }
    return 100 * lost / (before - start);
}

int main(int argc, char **argv)
{
    double figures[BATCHES];
    MPI_Init(&argc, &argv);
    for (int i = 0; i < BATCHES; i++)
        figures[i] = strcmp(argv[1], "call") == 0 ? time_call() : time_interruptions();
    printf("%f\n", median(figures, BATCHES));
    return MPI_Finalize();
}
