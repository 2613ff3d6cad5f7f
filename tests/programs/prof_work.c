/* SPDX-License-Identifier: BSD-3-Clause */
/* Usage: prof_work [THREADS [SECONDS]]
 * Each thread spends that time in the program and as much in a library, which is this file built
 * with -DLIBRARY_ONLY. -DLIBRARY=NAME renames the library's function. */
#include <pthread.h>
#include <stdlib.h>

#include "work.h"

#ifndef LIBRARY
#define LIBRARY in_library
#endif

void LIBRARY(double seconds);

#ifdef LIBRARY_ONLY
void LIBRARY(double seconds)
{
    burn(seconds);
}
#else
#define MAX_THREADS 1024

static double seconds = 0.1;

APART static void in_program(void)
{
    burn(seconds);
}

APART static void *work(void *unused)
{
    in_program();
    LIBRARY(seconds);
    STAY();
    return unused;
}

int main(int argc, char **argv)
{
    static pthread_t threads[MAX_THREADS];
    long count = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    if (argc > 2)
        seconds = strtod(argv[2], NULL);
    for (long i = 1; i < count && i < MAX_THREADS; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    work(NULL);
    for (long i = 1; i < count && i < MAX_THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
#endif
