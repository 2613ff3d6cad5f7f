/* SPDX-License-Identifier: BSD-3-Clause */
/* A job that hangs: rank 1 never reaches the barrier. Each rank creates the file pid.RANK, which
 * holds its process id, when it is about to stand still. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

static volatile int forever = 1;

__attribute__((noinline)) static void stuck(void)
{
    while (forever) {
    }
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    char name[32];
    snprintf(name, sizeof name, "pid.%d", rank);
    FILE *file = fopen(name, "w");
    if (!file)
        MPI_Abort(MPI_COMM_WORLD, 1);
    fprintf(file, "%d\n", getpid());
    fclose(file);
    alarm(100); /* should the test fail to end it */
    if (rank == 1)
        stuck();
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
