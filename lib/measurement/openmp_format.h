/* SPDX-License-Identifier: BSD-3-Clause */
/* openmp_format.h - what the runtime's OpenMP part and hpcprof agree on. */
#pragma once

#include <stdbool.h>
#include <string.h>

#define METRIC_OMP_IDLE "omp_idle"
#define METRIC_OMP_BLAME "omp_blame"
#define METRIC_OMP_SERIAL "omp_serial"
#define METRIC_LOCK_WAIT "lock_wait"
#define METRIC_LOCK_BLAME "lock_blame"

#define QUALITY_OMP_THREADS "omp_threads"
#define QUALITY_OMP_START_NS "omp_start_ns"

/* The body of a region or task is named "solve (OpenMP line 41)", where the line is known. */
#define OPENMP_BODY_MARK " (OpenMP line "

/* Where a compiler's suffix for such a body begins, or NULL. */
static inline const char *openmp_body_suffix(const char *name)
{
    return strstr(name, "._omp_fn") ?: strstr(name, ".omp_outlined") ?: strstr(name, ".omp_task_entry");
}

static inline bool name_is_openmp_body(const char *name)
{
    return strstr(name, OPENMP_BODY_MARK) || openmp_body_suffix(name);
}

/* What a thread's tree lacks, as a worker may never wake to charge it. Its last row counts. */
#define OPENMP_TABLE "omp_thread"
#define OPENMP_COLUMNS "threads:u start_ns:u serial_ns:u idle_ns:u barrier:o barrier_ns:u"

enum {
    OPENMP_THREADS, /* of the pool that it heads; 0 for a worker */
    OPENMP_START_NS,
    OPENMP_SERIAL_NS,
    OPENMP_IDLE_NS,
    OPENMP_BARRIER,
    OPENMP_BARRIER_NS,
    OPENMP_COLUMN_COUNT
};

/* `prefixes` ends with NULL. These two are signal-safe. */
static inline bool file_name_starts_with(const char *path, const char *const *prefixes)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    for (; *prefixes; prefixes++)
        if (strncmp(name, *prefixes, strlen(*prefixes)) == 0)
            return true;
    return false;
}

static inline bool path_is_openmp_runtime(const char *path)
{
    static const char *const prefixes[] = {"libgomp", "libomp.",  "libomp-",
                                           "libiomp", "libnvomp", NULL};
    return file_name_starts_with(path, prefixes);
}

static inline bool path_is_c_library(const char *path)
{
    static const char *const prefixes[] = {"libc.so",  "libc-2.", "libpthread",
                                           "ld-linux", "ld-2.",   NULL};
    return file_name_starts_with(path, prefixes);
}
