/* SPDX-License-Identifier: BSD-3-Clause */
/* What differs under glibc 2.28. With IN_LIBRARY it is a library whose constructor makes a thread,
 * as OpenBLAS's does, before a preloaded library's constructor has run. */
#include <errno.h>
#include <omp.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "work.h"

#ifdef IN_LIBRARY

APART static void *early_thread(void *none)
{
    burn(0.15);
    return none;
}

__attribute__((constructor)) static void library_constructor(void)
{
    pthread_t thread;
    burn(0.15);
    if (pthread_create(&thread, NULL, early_thread, NULL) == 0)
        pthread_join(thread, NULL);
}

#else

/* The lock's older version would put the thread's id in the first word. */
static int lock_is_current(void)
{
    union {
        omp_nest_lock_t lock;
        int first_word;
    } held;
    omp_init_nest_lock(&held.lock);
    omp_set_nest_lock(&held.lock);
    return held.first_word == 1;
}

/* The older version would hand a script without "#!" to the shell. */
static int spawn_is_current(char *script)
{
    return posix_spawn(&(pid_t){0}, script, NULL, NULL, (char *[]){script, NULL}, environ) ==
           ENOEXEC;
}

int main(int argc, char **argv)
{
    static void *volatile kept;
    if (argc != 2)
        return 2;
    kept = malloc(1000000);
    burn(0.15);
    printf("%d %d %d\n", kept != NULL, lock_is_current(), spawn_is_current(argv[1]));
    return 0;
}

#endif
