/* SPDX-License-Identifier: BSD-3-Clause */
/* main.c - runs the case that the first argument names. */
#include "rough.h"

#include <dlfcn.h>

int main(int argc, char **argv)
{
    arguments = argv;
    setvbuf(stdout, NULL, _IOLBF, 0);
    CHECK(argc >= 2);
    void (*run_case)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, argv[1]);
    CHECK(run_case);
    run_case();
    return 0;
}
