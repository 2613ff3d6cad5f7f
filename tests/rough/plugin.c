/* SPDX-License-Identifier: BSD-3-Clause */
/* plugin.c - a library to load late. Two builds of it have their code at the same offsets, but
 * other names (WORK) and frame sizes (FRAME), so that nothing learnt about one fits the other. */
#include "rough.h"

#include <dlfcn.h>

#ifndef WORK
#define WORK first_work
#define FRAME 256
#endif

void WORK(int milliseconds)
{
    char frame[FRAME];
    memset(frame, 0x55, sizeof frame);
    __asm__ volatile("" : : "r"(frame) : "memory");
    burn(milliseconds);
}

void plugin_run(int milliseconds)
{
    WORK(milliseconds);
}

/* The search follows this library's RUNPATH, not the program's. */
void *plugin_open(const char *name)
{
    return dlopen(name, RTLD_NOW);
}

/* This runs inside dlopen, under the loader's lock. */
__attribute__((constructor)) static void plugin_start(void)
{
    if (getenv("SLOW_PLUGIN"))
        burn(150);
}
