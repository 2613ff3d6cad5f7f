/* SPDX-License-Identifier: BSD-3-Clause */
/* constructors.c - work before and after main. Built with IN_LIBRARY it is a library that the
 * program links, which the loader starts before a preloaded one and finishes after it. */
#include "rough.h"

#ifdef IN_LIBRARY

static void *early_thread(void *none)
{
    burn(60);
    return none;
}

__attribute__((constructor)) static void library_constructor(void)
{
    burn(100);
    join_thread(start_thread(early_thread));
}

__attribute__((destructor)) static void library_destructor(void)
{
    burn(100);
}

#else

static void exit_handler(void)
{
    burn(60);
    puts("after main");
}

__attribute__((constructor)) static void program_constructor(void)
{
    burn(60);
    atexit(exit_handler);
}

void nothing_in_main(void)
{
    puts("in main");
}

#endif
