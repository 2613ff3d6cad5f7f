/* SPDX-License-Identifier: BSD-3-Clause */
/* `interruptions [--empty-handler]` prints, in turns (turns.c), the factor by which interruptions
 * slow a busy loop. */
#include <stdio.h>
#include <time.h>

#include "empty_handler.h"

#define TURN_SECONDS 0.1
#define SHORTEST_GAP 2e-6

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static double time_turn(void)
{
    double start = seconds_now(), before = start, lost = 0;
    while (before - start < TURN_SECONDS) {
        double now = seconds_now();
        lost += now - before > SHORTEST_GAP ? now - before : 0;
        before = now;
    }
    return (before - start) / (before - start - lost);
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1)
        start_empty_handler(200);
    do {
        printf("%f\n", time_turn());
    } while (fflush(stdout) == 0 && raise(SIGSTOP) == 0);
    return 1;
}
