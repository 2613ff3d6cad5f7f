/* SPDX-License-Identifier: BSD-3-Clause */
/* Usage: mpi_waits CASE STEPS MICROSECONDS
 * In every step all ranks spend that long in `common`, and one is made late by `cause`. Prints the
 * true waiting in seconds, from a clock that all ranks share, so it holds on a busy machine too.
 * Where each rank has a CPU, a second number is the part that came in steps far longer than
 * planned. That is the doing of a machine that stalled, and not of `cause`. */
#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "work.h"

#define WORLD MPI_COMM_WORLD
#define LARGE (8 << 20)
#define EVERYONE (~0u)

static int rank, size, step, tag;
static double unit, word, total;
static char *block;
static bool has_own_cpu;

/* By step: when this rank made itself available, and when it began to wait for those in the mask.
 */
static double *ready, *began;
static unsigned awaited;

__attribute__((always_inline)) static inline void work(double seconds)
{
    double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + seconds;
    do {
        for (int i = 0; i < 20000; i++)
            STAY();
    } while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < end);
}

APART static void common(void)
{
    work(unit);
}

APART static void cause(void)
{
    work(2 * unit);
}

static void arrive(void)
{
    ready[step] = seconds_on(CLOCK_BOOTTIME);
}

static void await(unsigned mask)
{
    awaited = mask;
    began[step] = seconds_on(CLOCK_BOOTTIME);
}

static void compute(int straggler)
{
    if (rank == straggler)
        cause();
    common();
}

static void send_to(int destination)
{
    arrive();
    MPI_Send(&word, 1, MPI_DOUBLE, destination, tag, WORLD);
}

static void receive_from(int source)
{
    await(1u << source);
    MPI_Recv(&word, 1, MPI_DOUBLE, MPI_ANY_SOURCE, tag, WORLD, MPI_STATUS_IGNORE);
}

static void reduce(MPI_Comm comm, unsigned members)
{
    arrive();
    await(members);
    MPI_Allreduce(&word, &total, 1, MPI_DOUBLE, MPI_SUM, comm); /* the reduction */
}

/* A rank that shared a CPU would be late in its own right, and the kernel is slow to spread busy
 * ranks. Where CPUs are short, the first rank alone keeps one to itself if `favours_first`. */
static void share_out_cpus(bool favours_first)
{
    cpu_set_t all, own = {0};
    if (sched_getaffinity(0, sizeof all, &all) < 0 || CPU_COUNT(&all) < 2)
        return;
    bool are_enough = CPU_COUNT(&all) >= size;
    for (int cpu = 0, skip = are_enough ? rank : 0; !CPU_COUNT(&own); cpu++)
        if (CPU_ISSET(cpu, &all) && skip-- == 0)
            CPU_SET(cpu, &own);
    has_own_cpu = are_enough;
    CPU_XOR(&all, &all, &own);
    if (are_enough || favours_first)
        sched_setaffinity(0, sizeof all, are_enough || rank == 0 ? &own : &all);
}

/* With more than two ranks, a chain. */
static void late_sender(void)
{
    /* The others may share a CPU, so the cause dwarfs the common work. */
    for (int i = 0; rank == 0 && size > 2 && i < 4; i++)
        cause();
    tag = step;
    compute(0);
    if (rank > 0)
        receive_from(rank - 1);
    if (rank < size - 1)
        send_to(rank + 1);
}

static void late_receiver(void)
{
    compute(1);
    if (rank == 0) {
        await(2);
        MPI_Ssend(&word, 1, MPI_DOUBLE, 1, 0, WORLD);
    } else {
        arrive();
        MPI_Recv(&word, 1, MPI_DOUBLE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
}

static void collective(void)
{
    compute(size - 1);
    reduce(WORLD, EVERYONE);
}

static void moving(void)
{
    compute(step % size);
    reduce(WORLD, EVERYONE);
}

static void balanced(void)
{
    common();
    reduce(WORLD, EVERYONE);
}

static void asleep(void)
{
    if (rank == 0)
        usleep((unsigned)(2e6 * unit));
    balanced();
}

static void late_root(void)
{
    compute(0);
    arrive();
    await(1);
    MPI_Bcast(&word, 1, MPI_DOUBLE, 0, WORLD);
}

/* The ranks are in another order there. */
static void subgroup(void)
{
    static MPI_Comm half;
    if (step == 0)
        MPI_Comm_split(WORLD, rank % 2, -rank, &half);
    compute(rank % 2);
    reduce(half, rank % 2 ? 0xaaaaaaaa : 0x55555555);
}

static void halo(void)
{
    int left = (rank + size - 1) % size, right = (rank + 1) % size;
    double in[2];
    MPI_Request requests[4];
    MPI_Irecv(&in[0], 1, MPI_DOUBLE, left, 0, WORLD, &requests[0]);
    MPI_Irecv(&in[1], 1, MPI_DOUBLE, right, 1, WORLD, &requests[1]);
    compute(0);
    arrive();
    MPI_Isend(&word, 1, MPI_DOUBLE, left, 1, WORLD, &requests[2]);
    MPI_Isend(&word, 1, MPI_DOUBLE, right, 0, WORLD, &requests[3]);
    await(1u << left | 1u << right);
    MPI_Status statuses[4];
    MPI_Waitall(4, requests, statuses);
}

static void polling(void)
{
    compute(0);
    if (rank == 0)
        return send_to(1);
    await(1);
    for (int found = 0; !found;)
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Recv(&word, 1, MPI_DOUBLE, 0, tag, WORLD, MPI_STATUS_IGNORE);
}

/* It gives up soon and works, so nearly none of its time is waiting. */
static void impatient(void)
{
    if (rank == 0) {
        compute(0);
        return send_to(1);
    }
    MPI_Request request;
    MPI_Irecv(&word, 1, MPI_DOUBLE, 0, tag, WORLD, &request);
    for (int found = 0, tries = 1; !found; tries++) {
        MPI_Test(&request, &found, MPI_STATUS_IGNORE);
        if (tries % 100 == 0)
            work(unit / 20);
    }
} /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */

/* It tests once for each item of its work, so often that the loop looks like one that only waits.
 */
static void busy(void)
{
    if (rank == 0) {
        compute(0);
        return send_to(1);
    }
    MPI_Request request;
    MPI_Irecv(&word, 1, MPI_DOUBLE, 0, tag, WORLD, &request);
    for (int found = 0; !found;) {
        MPI_Test(&request, &found, MPI_STATUS_IGNORE);
        for (int i = 0; i < 400; i++)
            STAY();
    }
} /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */

/* Its loop has all the page faults, and they take next to none of the time. */
static void faulting(void)
{
    if (rank == 0) {
        compute(0);
        return send_to(1);
    }
    volatile char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MPI_Request request;
    MPI_Irecv(&word, 1, MPI_DOUBLE, 0, tag, WORLD, &request);
    for (int found = 0, tests = 1; !found; tests++) {
        MPI_Test(&request, &found, MPI_STATUS_IGNORE);
        if (tests % 2048 == 1024)
            madvise((void *)page, 1, MADV_DONTNEED);
        if (tests % 2048 == 0)
            *page = 1;
    }
} /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */

static void persistent(void)
{
    static MPI_Request request;
    if (step == 0 && rank == 0)
        MPI_Send_init(&word, 1, MPI_DOUBLE, 1, 0, WORLD, &request);
    else if (step == 0)
        MPI_Recv_init(&word, 1, MPI_DOUBLE, 0, 0, WORLD, &request);
    compute(0);
    arrive();
    MPI_Start(&request);
    await(rank);
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
}

/* Each works only while the other waits. */
static void turns(void)
{
    if (rank == 1)
        receive_from(0);
    cause();
    send_to(!rank);
    if (rank == 0)
        receive_from(1);
}

static void transfer(void)
{
    block = block ?: memset(malloc(LARGE), 1, LARGE);
    PMPI_Barrier(WORLD);
    arrive();
    await(EVERYONE);
    if (rank == 0)
        MPI_Send(block, LARGE, MPI_BYTE, 1, 0, WORLD);
    else
        MPI_Recv(block, LARGE, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

/* Through PMPI, so that it is no part of the measurement. */
static void print_truth(int steps)
{
    double *all = calloc((size_t)size * steps, sizeof *all), own[2] = {0}, sums[2];
    PMPI_Allgather(ready, steps, MPI_DOUBLE, all, steps, MPI_DOUBLE, WORLD);
    for (step = 0; step < steps; step++) {
        double last = began[step];
        for (int other = 0; other < size; other++)
            if (awaited >> other & 1 && all[other * steps + step] > last)
                last = all[other * steps + step];
        double waited = last - began[step];
        own[0] += waited;
        own[1] += has_own_cpu && waited > 3 * unit + 1e-3 ? waited : 0;
    }
    PMPI_Allreduce(own, sums, 2, MPI_DOUBLE, MPI_SUM, WORLD);
    if (rank == 0)
        printf("%f %f\n", sums[0], sums[1]);
    free(all);
}

int main(int argc, char **argv)
{
#define CASE(name)                                                                                 \
    {                                                                                              \
#name, name                                                                                \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(late_sender), CASE(late_receiver), CASE(collective), CASE(moving),
                 CASE(balanced),    CASE(asleep),        CASE(late_root),  CASE(subgroup),
                 CASE(halo),        CASE(polling),       CASE(persistent), CASE(turns),
                 CASE(transfer),    CASE(impatient),     CASE(busy),       CASE(faulting)};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    int steps = (int)strtol(argv[2], NULL, 10);
    unit = strtod(argv[3], NULL) / 1e6;
    ready = calloc(steps, sizeof *ready);
    began = calloc(steps, sizeof *began);
    share_out_cpus(strcmp(argv[1], "late_sender") == 0);
    PMPI_Barrier(WORLD);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        for (step = 0; step < steps && strcmp(argv[1], cases[i].name) == 0; step++)
            cases[i].run();
    print_truth(steps);
    return MPI_Finalize();
}
