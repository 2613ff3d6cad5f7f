/* SPDX-License-Identifier: BSD-3-Clause */
/* parts.h - finds each thread's metric-db and trace file, alone or within the files into which
 * hpcviewer merges them. Only the directory's own entries are opened. */
#pragma once

#include "lib/base/files.h"
#include "lib/database/import/experiment.h"

#define GROUP_OF_TRACES DATABASE_NONE
#define PART_WHOLE UINT64_MAX

struct part {
    char *name;
    uint64_t offset, size; /* the latter may be PART_WHOLE */
    uint32_t group;        /* of the columns that it holds */
    struct thread_key thread;
    uint32_t host, pid, generation; /* 0 in a merged file */
};

typedef VEC(struct part) part_list;

/* Adds them to `parts`, which is to be freed even after a failure. Errors name the file. */
int parts_find(part_list *parts, const struct experiment *experiment, const char *directory,
               struct error *err);
void parts_free(part_list *parts);

/* Gives the part's bytes after the 24 that name its format, once those are checked. The error names
 * the file. Close the mapping even after a failure. */
int part_open(struct cursor *out, struct mapping *file, const struct part *part,
              const char *directory, struct error *err);

/* Both return -1. */
int part_blame(const struct part *part, const char *directory, struct error *err);
int part_damaged(const struct part *part, const char *directory, const char *how,
                 struct error *err);

static inline uint64_t cursor_big_endian(struct cursor *cursor, size_t size)
{
    return __builtin_bswap64(cursor_uint(cursor, size)) >> (64 - 8 * size);
}

int compare_thread_keys(const struct thread_key *a, const struct thread_key *b);
