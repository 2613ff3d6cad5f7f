/* SPDX-License-Identifier: BSD-3-Clause */
/* arguments.h - the values of options that hpcstruct and hpcprof share. */
#pragma once

#include <stdbool.h>

#include "lib/base/error.h"

/* Of -j. */
int argument_jobs(int *out, const char *text, struct error *err);

int argument_yes_or_no(bool *out, const char *option, const char *text, struct error *err);

/* After getopt has returned -v or --debug: false if its level is 0. As in HPCToolkit, the level may
 * be the next word, which is then consumed, unless a file has that name. */
bool argument_is_verbose(int argc, char **argv);
