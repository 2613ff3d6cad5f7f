/* SPDX-License-Identifier: BSD-3-Clause */
/* short_threads.c - 3,000 threads that each work for 0.1 ms, one after another. */
#include <pthread.h>

#include "busy.h"

static void *work(void *none)
{
    busy_until(thread_time_us() + 100);
    return none;
}

int main(void)
{
    for (int i = 0; i < 3000; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, work, NULL) != 0 || pthread_join(thread, NULL) != 0)
            return 1;
    }
    return 0;
}
