/* SPDX-License-Identifier: BSD-3-Clause */
/* Resident memory of a known size: `level` holds 128 MB, and `growing` takes more until killed. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "work.h"

static char *volatile kept;

static void take(size_t megabytes)
{
    kept = malloc(megabytes << 20);
    memset(kept, 1, megabytes << 20);
}

/* By the clock, so that memory grows at one pace on a busy machine too. */
static void work_until(double end)
{
    while (seconds_on(CLOCK_MONOTONIC) < end)
        burn(0.001);
}

int main(int argc, char **argv)
{
    double start = seconds_on(CLOCK_MONOTONIC);
    if (argc > 1 && strcmp(argv[1], "growing") == 0) {
        for (int step = 1; step <= 60; step++) {
            take(1);
            work_until(start + 0.05 * step);
        }
        raise(SIGKILL);
    }
    take(128);
    pthread_setname_np(pthread_self(), "early");
    burn(0.3);
    pthread_setname_np(pthread_self(), "late");
    burn(0.3);
    free(kept);
    return 0;
}
