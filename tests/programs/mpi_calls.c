/* SPDX-License-Identifier: BSD-3-Clause */
/* Makes calls of every kind on 2 ranks, and checks their results. tests/mpi.bats has the counts. */
#include <assert.h>
#include <mpi.h>
#include <pthread.h>
#include <stddef.h>

#define WORLD MPI_COMM_WORLD
#define THREADS 3
#define ROUNDS 50

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows few of the ways to end a request */
static int rank, other, out[1000], in[1000];

static void blocking(void)
{
    MPI_Status status;
    for (int i = 0; i < ROUNDS; i++) {
        out[0] = i;
        if (rank == 0)
            MPI_Send(out, 1, MPI_INT, other, 0, WORLD);
        MPI_Recv(in, 1000, MPI_INT, other, 0, WORLD, i % 2 ? &status : MPI_STATUS_IGNORE);
        assert(in[0] == i && (i % 2 == 0 || status.MPI_SOURCE == other));
        if (rank == 1)
            MPI_Send(out, 1, MPI_INT, other, 0, WORLD);
    }
    MPI_Send(out, 7, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(in, 7, MPI_INT, MPI_PROC_NULL, 0, WORLD, &status);
    MPI_Sendrecv(out, 1000, MPI_INT, other, 1, in, 1000, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG,
                 WORLD, &status);
    assert(status.MPI_TAG == 1);
}

static void requests(void)
{
    MPI_Request pair[2];
    MPI_Status statuses[2];
    MPI_Message message;
    int index, done;
    MPI_Irecv(in, 1000, MPI_INT, MPI_ANY_SOURCE, 2, WORLD, &pair[1]);
    MPI_Isend(out, 100, MPI_INT, other, 2, WORLD, &pair[0]);
    MPI_Waitany(2, pair, &index, MPI_STATUS_IGNORE);
    MPI_Waitsome(2, pair, &done, &index, statuses);

    MPI_Irecv(in, 1000, MPI_INT, other, 99, WORLD, pair);
    MPI_Cancel(pair);
    MPI_Wait(pair, MPI_STATUS_IGNORE);

    MPI_Recv_init(in, 1000, MPI_INT, other, 3, WORLD, &pair[0]);
    MPI_Send_init(out, 10, MPI_INT, other, 3, WORLD, &pair[1]);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, pair);
        MPI_Waitall(2, pair, statuses);
    }
    MPI_Wait(pair, MPI_STATUS_IGNORE); /* inactive */
    MPI_Request_free(&pair[0]);
    MPI_Request_free(&pair[1]);

    MPI_Issend(out, 5, MPI_INT, other, 4, WORLD, pair);
    MPI_Mprobe(other, 4, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, 1000, MPI_INT, &message, MPI_STATUS_IGNORE);
    MPI_Wait(pair, MPI_STATUS_IGNORE);
}

/* Arguments that MPI ignores are given values that must not be touched. */
static void collectives(void)
{
    int counts[] = {2, 3}, places[] = {0, 2}, sum = rank + 1;
    MPI_Request request;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    assert(sum == 3);
    MPI_Alltoall(MPI_IN_PLACE, 77, MPI_DATATYPE_NULL, in, 4, MPI_INT, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 77, MPI_DATATYPE_NULL, in, counts, places, MPI_INT, WORLD);
    if (rank == 0)
        MPI_Gatherv(MPI_IN_PLACE, 77, MPI_DATATYPE_NULL, in, counts, places, MPI_INT, 0, WORLD);
    else
        MPI_Gatherv(out, 3, MPI_INT, NULL, NULL, NULL, MPI_DATATYPE_NULL, 0, WORLD);
    MPI_Ibcast(in, 6, MPI_INT, 1, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void communicators(void)
{
    MPI_Comm reversed, ring, alone, inter, none;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    if (rank == 0) /* whose own number there is 1 */
        MPI_Ssend(out, 250, MPI_INT, 0, 0, reversed);
    else
        MPI_Recv(in, 250, MPI_INT, 1, 0, reversed, MPI_STATUS_IGNORE);
    MPI_Cart_create(reversed, 1, (int[]){2}, (int[]){1}, 0, &ring);
    MPI_Neighbor_alltoall(out, 3, MPI_INT, in, 3, MPI_INT, ring);
    MPI_Comm_split(WORLD, MPI_UNDEFINED, 0, &none);
    MPI_Comm_split(WORLD, rank, 0, &alone);
    MPI_Intercomm_create(alone, 0, WORLD, other, 5, &inter);
    MPI_Sendrecv_replace(in, 2, MPI_INT, 0, 0, 0, 0, inter, MPI_STATUS_IGNORE);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&alone);
    MPI_Comm_free(&ring);
    MPI_Comm_free(&reversed);
}

static void windows_and_files(void)
{
    MPI_Win window;
    int *memory;
    MPI_Win_allocate(64, sizeof(int), MPI_INFO_NULL, WORLD, &memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 8, MPI_INT, other, 0, 8, MPI_INT, window);
    MPI_Win_fence(0, window);
    assert(memory[0] == out[0]);
    MPI_Win_free(&window);

    MPI_File file;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 40 * (MPI_Offset)rank, out, 10, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_at(file, 40 * (MPI_Offset)rank, in, 5, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static void errors(void)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    assert(MPI_Bsend(out, 1, MPI_INT, 12345, 0, WORLD) != MPI_SUCCESS);
    assert(MPI_Scan(out, in, 1, MPI_DATATYPE_NULL, MPI_SUM, WORLD) != MPI_SUCCESS);
}

static void *exchange(void *tag)
{
    for (int i = 0; i < ROUNDS; i++) {
        int got = -1;
        MPI_Request pair[2];
        MPI_Irecv(&got, 1, MPI_INT, other, *(int *)tag, WORLD, &pair[0]);
        MPI_Isend(&i, 1, MPI_INT, other, *(int *)tag, WORLD, &pair[1]);
        MPI_Wait(&pair[0], MPI_STATUS_IGNORE);
        MPI_Wait(&pair[1], MPI_STATUS_IGNORE);
        assert(got == i);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t ids[THREADS];
    int tags[THREADS];
    for (int i = 0; i < THREADS; i++) {
        tags[i] = i;
        pthread_create(&ids[i], NULL, exchange, &tags[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(ids[i], NULL);
}

/* With an argument, threads make calls at once. */
int main(int argc, char **argv)
{
    int level;
    MPI_Init_thread(&argc, &argv, argc > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(WORLD, &rank);
    other = !rank;
    if (argc > 1) {
        threads();
    } else {
        blocking();
        requests();
        collectives();
        communicators();
        windows_and_files();
        errors();
    }
    return MPI_Finalize();
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
