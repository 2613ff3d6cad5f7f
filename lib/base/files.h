/* SPDX-License-Identifier: BSD-3-Clause */
/* files.h - paths and whole files, for the commands. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/base/error.h"

/* A regular file mapped for reading. `data` is never NULL, even for an empty file. */
struct mapping {
    const void *data;
    size_t size;
};

/* The error names the path. */
int mapping_open(struct mapping *out, const char *path, struct error *err);
void mapping_close(struct mapping *mapping);

/* As pwrite and pread, but they do all of it. Reading stops short only at the end of the file. */
bool files_write_at(int fd, const void *bytes, size_t size, uint64_t offset);
ptrdiff_t files_read_at(int fd, void *bytes, size_t size, uint64_t offset);

/* Like `mkdir -p`. */
int files_make_directories(const char *path, struct error *err);

/* Like `rm -r`; follows no link. */
int files_remove_tree(const char *path, struct error *err);

/* When the file was last modified, since the Unix epoch; 0 if it is not there. */
uint64_t files_mtime_ns(const char *path);

/* Whether both paths lead to one file. */
bool files_are_same(const char *path, const char *other);

/* The part after the last slash, in place. */
const char *path_base(const char *path);

/* By its name. The C++ bindings are not, as they call the library like any program. */
bool path_is_mpi_library(const char *path);

/* `relative`, resolved from the folder of the running command, which is what lets an installation
 * move. The caller frees it. */
char *path_beside_self(const char *relative);
