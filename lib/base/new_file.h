/* SPDX-License-Identifier: BSD-3-Clause */
/* new_file.h - a file that appears whole or not at all, replacing any other of its name.
 * A device or pipe, such as /dev/null, is written in place. Thread-safe. */
#pragma once

#include <stdio.h>

#include "lib/base/error.h"

struct new_file {
    FILE *stream;
    char *path;
    char *temporary_path; /* NULL if written in place */
};

#define NEW_FILE_SIGNALS SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU

/* From now on, exit and those signals remove every file that is unfinished. A signal then ends the
 * process as it would have, and a limit on file size becomes a failed write. */
void new_file_guard(void);

/* Errors name the path. */
int new_file_open(struct new_file *out, const char *path, struct error *err);

/* Closes it. If any write failed, nothing is left and the old file stands. */
int new_file_commit(struct new_file *file, struct error *err);

/* Closes it, and the old file stands. */
void new_file_discard(struct new_file *file);
