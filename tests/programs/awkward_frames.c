/* SPDX-License-Identifier: BSD-3-Clause */
/* A fifth of a second under each kind of frame that unwinders lose their way in. The argument is a
 * library to load late. */
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "work.h"

#define REPEAT_FOR_A_WHILE(statement)                                                              \
    for (double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.2;                                   \
         seconds_on(CLOCK_THREAD_CPUTIME_ID) < end;)                                               \
        for (int i = 0; i < 2000; i++)                                                             \
    (statement)

APART static void through_vdso(void)
{
    REPEAT_FOR_A_WHILE(seconds_on(CLOCK_MONOTONIC));
}

APART static void through_plt(const char *volatile text)
{
    static volatile size_t sink;
    REPEAT_FOR_A_WHILE(sink += strlen(text));
}

APART static void handler(int number)
{
    (void)number;
    burn(0.2);
}

APART static void through_signal(void)
{
    signal(SIGUSR1, handler);
    raise(SIGUSR1);
    STAY();
}

APART static void called_back(void)
{
    burn(0.2);
}

APART static void through_late_library(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY);
    if (!library)
        exit(1);
    ((void (*)(void (*)(void)))dlsym(library, "relay"))(called_back);
    dlclose(library);
    STAY();
}

int main(int argc, char **argv)
{
    through_vdso();
    through_plt("x");
    through_signal();
    through_late_library(argv[argc - 1]);
    return 0;
}
