/* SPDX-License-Identifier: BSD-3-Clause */
/* 45% in shared under heavy, 15% in shared under light, 20% in a loop inlined into main, and 20% in
 * a thread that spawn creates. */
#include <pthread.h>

#include "work.h"

APART static void shared(double seconds)
{
    burn(seconds);
}

APART static void heavy(void)
{
    shared(0.45);
    STAY();
}

APART static void light(void)
{
    shared(0.15);
    STAY();
}

APART static void *worker(void *unused)
{
    burn(0.2);
    return unused;
}

APART static void spawn(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, NULL);
}

int main(void)
{
    heavy();
    light();
    burn(0.2);
    spawn();
    return 0;
}
