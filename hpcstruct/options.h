/* SPDX-License-Identifier: BSD-3-Clause */
/* options.h - hpcstruct's command line. */
#pragma once

#include <stdbool.h>

#include "lib/base/error.h"

struct options {
    const char *operand;
    const char *output; /* NULL for the default */
    char *cache_dir;    /* NULL for no cache; the caller frees it */
    int jobs;
    bool wants_binaries; /* --cpu */
    bool indent, verbose, timed;
};

/* Exits after --help and --version. */
int options_parse(struct options *out, int argc, char **argv, struct error *err);
