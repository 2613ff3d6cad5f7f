/* SPDX-License-Identifier: BSD-3-Clause */
/* long_names.h - shortens the names that templates make huge. What goes is the end of each long
 * list of arguments, so the class and the function stay, and brackets still pair up. A hash of the
 * whole keeps shortened names apart. Thread-safe. */
#pragma once

enum {
    NAME_MAX_LENGTH = 4096
};

/* What stands for the part that is left out. It takes the hash. */
#define NAME_CUT_FORMAT "...#%08x"

/* `name`, shortened if it is too long. Takes it over. */
char *name_limit(char *name);
