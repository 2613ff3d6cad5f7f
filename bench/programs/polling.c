/* SPDX-License-Identifier: BSD-3-Clause */
/* `polling test|testany|iprobe` prints the nanoseconds of one such call that finds nothing. */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "median.h"

#define BATCHES 101
#define POLLS 20000
#define REQUESTS 4

int main(int argc, char **argv)
{
    MPI_Request requests[REQUESTS];
    MPI_Status statuses[REQUESTS];
    int words[REQUESTS], found, index;
    double seconds[BATCHES];
    MPI_Init(&argc, &argv);
    bool is_test = strcmp(argv[1], "test") == 0, is_any = strcmp(argv[1], "testany") == 0;
    for (int i = 0; i < REQUESTS; i++)
        MPI_Irecv(&words[i], 1, MPI_INT, 0, i, MPI_COMM_SELF, &requests[i]);
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = MPI_Wtime();
        for (int i = 0; i < POLLS; i++) {
            if (is_test)
                MPI_Test(requests, &found, MPI_STATUS_IGNORE);
            else if (is_any)
                MPI_Testany(REQUESTS, requests, &index, &found, statuses);
            else
                MPI_Iprobe(0, REQUESTS, MPI_COMM_SELF, &found, statuses);
        }
        seconds[batch] = MPI_Wtime() - start;
    }
    for (int i = 0; i < REQUESTS; i++)
        MPI_Send(&i, 1, MPI_INT, 0, i, MPI_COMM_SELF);
    MPI_Waitall(REQUESTS, requests, statuses);
    printf("%.1f\n", median(seconds, BATCHES) / POLLS * 1e9);
    return MPI_Finalize();
}
