/* SPDX-License-Identifier: BSD-3-Clause */
/* parked_threads.c - `parked_threads N`: N threads work long enough to be sampled several times,
 * and all stay alive until the last has done so. */
#include <pthread.h>
#include <stdlib.h>

#include "busy.h"

static pthread_barrier_t all_done;

static void *work(void *none)
{
    busy_until(30000);
    pthread_barrier_wait(&all_done);
    return none;
}

int main(int argc, char **argv)
{
    unsigned count = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
    pthread_barrier_init(&all_done, NULL, count + 1);
    for (unsigned i = 0; i < count; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, work, NULL) != 0)
            return 1;
    }
    pthread_barrier_wait(&all_done);
    return 0;
}
