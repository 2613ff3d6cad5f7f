/* SPDX-License-Identifier: BSD-3-Clause */
/* A PMPI tool, to preload. It prints "NAME COUNT" for each function as a rank ends, into a file of
 * the rank's own. It shares nothing with the runtime, so its counts check ours. */
#include <stdio.h>
#include <unistd.h>

/* clang-format off */
#define FUNCTIONS(X) X(Allgather) X(Allreduce) X(Alltoall) X(Barrier) X(Bcast) X(Comm_free) \
    X(Comm_split) X(Gather) X(Iprobe) X(Irecv) X(Isend) X(Issend) X(Recv) X(Reduce) X(Send) \
    X(Sendrecv) X(Ssend) X(Test) X(Testany) X(Wait) X(Waitall) X(Waitany)
/* clang-format on */

#define PARAMETERS                                                                                 \
    long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l
#define WRAP(name)                                                                                 \
    static long count_##name;                                                                      \
    int PMPI_##name(PARAMETERS);                                                                   \
    int MPI_##name(PARAMETERS)                                                                     \
    {                                                                                              \
        count_##name++;                                                                            \
        return PMPI_##name(a, b, c, d, e, f, g, h, i, j, k, l);                                    \
    }
FUNCTIONS(WRAP)

int PMPI_Finalize(void);

int MPI_Finalize(void)
{
    char path[32];
    snprintf(path, sizeof path, "counted.%d", getpid());
    FILE *out = fopen(path, "w");
#define PRINT(name) fprintf(out, "MPI_" #name " %ld\n", count_##name);
    FUNCTIONS(PRINT)
    fclose(out);
    return PMPI_Finalize();
}
