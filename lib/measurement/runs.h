/* SPDX-License-Identifier: BSD-3-Clause */
/* runs.h - sorts the files of a measurements directory into runs, and finds each rank's process. */
#pragma once

#include "lib/measurement/measurement.h"

struct run_process {
    char *path;
    uint64_t file_size;
    struct measurement_identity identity;
    /* The rank that this process is, or -1 for a wrapper script, helper or forked child. Without
     * MPI, the run's main process is rank 0. */
    int32_t rank;
};

struct run {
    char id[9];                        /* eight hexadecimal digits, for users to choose it by */
    uint64_t start_ns;                 /* since the Unix epoch */
    uint32_t world_size;               /* at least 1 */
    VEC(struct run_process) processes; /* ranks in order, then the others by start; never empty */
};

struct run_list {
    VEC(struct run) runs;   /* the newest first */
    VEC(char *) unreadable; /* for each file that was left out, a message that names it */
    uint64_t bytes;         /* of all the files, before any was read whole */
};

/* `path` is a measurements directory or one process file. It is an error to find no run, or a file
 * of a newer format. */
int run_list_scan(struct run_list *out, const char *path, struct error *err);

/* A file that may be a process of some run. */
struct run_candidate {
    struct run_process process;
    char *fault; /* why it is none, or NULL */
    bool is_too_new;
};

/* Fills it in from its path. Many threads may call this at once. */
void run_identify(struct run_candidate *candidate);

/* How to have that done for each of many files. */
struct run_scanner {
    void (*identify_all)(void *state, struct run_candidate *candidates, size_t count);
    void *state;
};

/* As run_list_scan for one or more paths, as if their files were in one directory. */
int run_list_scan_all(struct run_list *out, const char *const *paths, size_t count,
                      struct run_scanner scanner, struct error *err);
void run_list_free(struct run_list *list);
