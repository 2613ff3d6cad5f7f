/* SPDX-License-Identifier: BSD-3-Clause */
/* A little of all that an export holds, under names that are markup in one format or another. */
#include <plumbline.h>
#include <pthread.h>
#include <stdlib.h>

#include "work.h"

void odd(void) __asm__("\"a<b>|*c* [d](e) &amp, `é`\"");

APART void odd(void)
{
    burn(0.1);
}

static void *volatile kept;

APART static void *worker(void *unused)
{
    kept = malloc(1 << 20);
    burn(0.1);
    return unused;
}

static void mark_overlaps(void)
{
    uint64_t times[4];
    for (int i = 0; i < 4; i++) {
        burn(0.01);
        times[i] = plumbline_now();
    }
    plumbline_interval("first", times[0], times[2]);
    plumbline_interval("second", times[1], times[3]);
}

int main(void)
{
    plumbline_begin("<img src=x> \"1\\2\" | www.x.org \xff");
    odd();
    plumbline_mark("mark");
    plumbline_end();
    mark_overlaps();
    plumbline_begin("never ended");
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    return pthread_join(thread, NULL);
}
