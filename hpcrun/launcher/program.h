/* SPDX-License-Identifier: BSD-3-Clause */
/* program.h - finds the program, and makes sure that the runtime can be loaded into it. */
#pragma once

#include <stdbool.h>

#include "lib/base/error.h"

struct program {
    char *path;
    bool uses_asan;
};

/* Returns 0, or the exit status: the shell's 127 or 126, or 1 for a program that cannot be
 * measured. */
int program_find(struct program *out, const char *name, struct error *err);
