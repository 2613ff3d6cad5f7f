/* SPDX-License-Identifier: BSD-3-Clause */
/* staging.h - the directory in which a database is built, beside its destination, so that it
 * appears whole or not at all. A process has one at a time.
 * Threads: any thread may call anything, and staging_abandon may come at any moment. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "lib/base/error.h"

/* Fails if the destination exists, unless `replace` is set and it is a database, ours or
 * HPCToolkit's, that holds nothing else. */
int staging_begin(const char *destination, bool replace, struct error *err);

/* A new file at a relative path, with any folders above it; NULL on failure. One named "../NAME"
 * is scratch, and no part of the database. */
FILE *staging_create(const char *name, struct error *err);

/* Closes such a file, and fails if any write to it did. */
int staging_close(FILE *file, const char *name, struct error *err);

/* Says so of such a file, with errno's text, and returns -1. */
int staging_cannot_write(const char *name, struct error *err);

/* Where such a file is. The caller frees it. */
char *staging_path(const char *name);

/* The absolute path of the hidden folder that holds the directory, or NULL. */
const char *staging_folder(void);

/* Another of this user's folders beside it, idle for an hour, or NULL. The caller frees it. */
char *staging_find_leftover(void);

/* In place of staging_begin, to help the process that has that folder. It alone removes it. */
int staging_join(const char *destination, const char *folder, struct error *err);

/* Moves the directory to its destination, and removes the database that was there. */
int staging_commit(struct error *err);

/* Removes whatever was not committed. */
void staging_discard(void);

/* The same, for a thread that is about to end the process: others that call here then wait for
 * good, instead of failing with an error of their own. */
void staging_abandon(void);

/* Whether a path with no links in it is one of the files of some database, a source's copy
 * included. */
bool staging_is_part_of_database(const char *real_path);
