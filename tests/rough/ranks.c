/* SPDX-License-Identifier: BSD-3-Clause */
/* ranks.c - MPI jobs. Ranks wait by sleeping, so that their CPU time is the known work. */
#include "rough.h"

#include <mpi.h>

static int rank, size;

/* Unlike MPI_Barrier, this does not spin. */
static void meet(void)
{
    MPI_Request request;
    int done = 0;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    while (MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done)
        usleep(2000);
}

static void start_and_work(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    burn(150);
    meet();
}

void sum_ranks(void)
{
    start_and_work();
    int sum;
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%d ranks, whose sum is %d\n", size, sum);
    MPI_Finalize();
}

void abort_job(void)
{
    start_and_work();
    if (rank == 1)
        MPI_Abort(MPI_COMM_WORLD, 7);
    announce_and_sleep();
}

void lose_a_rank(void)
{
    start_and_work();
    if (rank == 1)
        raise(SIGKILL);
    announce_and_sleep();
}

__attribute__((noinline)) static void stuck_alone(void)
{
    announce_and_sleep();
}

__attribute__((noinline)) static void stuck_waiting(void)
{
    spin(1);
    announce_and_sleep();
}

void hang(void)
{
    start_and_work();
    if (rank == 2)
        stuck_alone();
    stuck_waiting();
}
