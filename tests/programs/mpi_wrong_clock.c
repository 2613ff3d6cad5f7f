/* SPDX-License-Identifier: BSD-3-Clause */
/* Preloaded, it gives each rank the clocks of a node of its own: seconds off, and drifting. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define OFFSET_NS 3700000000LL
#define DRIFT 1e-4

static long long rank;

__attribute__((constructor)) static void start(void)
{
    rank = strtol(getenv("OMPI_COMM_WORLD_RANK") ?: getenv("PMI_RANK") ?: "0", NULL, 10);
}

int clock_gettime(clockid_t clock, struct timespec *out)
{
    int result = (int)syscall(SYS_clock_gettime, clock, out);
    if (clock != CLOCK_MONOTONIC && clock != CLOCK_REALTIME)
        return result;
    if (!rank && __environ) /* the runtime starts before any constructor */
        start();
    struct timespec uptime = *out;
    if (clock == CLOCK_REALTIME)
        syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &uptime);
    long long ns =
        out->tv_sec * 1000000000LL + out->tv_nsec + rank * OFFSET_NS +
        (long long)((double)rank * DRIFT * ((double)uptime.tv_sec * 1e9 + (double)uptime.tv_nsec));
    *out = (struct timespec){ns / 1000000000, ns % 1000000000};
    return result;
}
