/* SPDX-License-Identifier: BSD-3-Clause */
/* measurement.h - one process's file, read into a form that is ready to merge.
 * Threads: every function may run on many files at once.
 * Holds:   all indices are in range and all strings are set, whatever the file contained. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/measurement/format.h"
#include "lib/measurement/table.h"

/* Who the process was. */
struct measurement_identity {
    uint64_t job_key;            /* shared by the ranks of a job; 0 if the MPI launcher gave none */
    uint64_t launch_key;         /* shared by one hpcrun's program and its descendants */
    uint64_t launch_ns;          /* when that hpcrun started, since the Unix epoch */
    uint64_t start_ns;           /* when this process started, likewise */
    uint64_t start_monotonic_ns; /* the same moment on the clock of its tables (clock.h) */
    int32_t rank;                /* from the environment, so a rank's children have it too; or -1 */
    uint32_t world_size;         /* 0 if unknown */
    uint32_t pid, parent_pid;
    enum process_origin origin;
    bool links_mpi;
    bool is_traced; /* measured with -t */
    char *host, *executable;
    char *command; /* quoted for a shell */
};

/* How the process stood at its last whole record. */
struct measurement_status {
    enum process_state state;
    int32_t code;        /* the exit status, or the signal */
    uint64_t elapsed_ns; /* since start_ns */
    uint64_t user_ns, system_ns;
    uint64_t peak_rss_bytes;
    uint64_t counts[COUNT_KINDS];
};

struct measurement_metric {
    char *name; /* "cputime", or a counter as typed */
    enum metric_unit unit;
    uint64_t asked_microhz; /* the rate for a running thread; 0 if set by a period in events */
    uint64_t asked_period;  /* in events; 0 if set by a rate */
    enum metric_total total;
};

struct measurement_module {
    char *path;              /* where it was when the program ran */
    char *build_id;          /* hexadecimal; "" if it has none */
    char *copy;              /* where hpcrun kept a copy, which may be gone; or NULL */
    uint64_t size, mtime_ns; /* of the file, which identify one with no build id */
    enum module_kind kind;
    uint64_t main_addr; /* the file address of `main`, which names it in stripped code; or 0 */
};

/* Whether a binary is in the system's folders, and so is not kept. Signal-safe. */
static inline bool measurement_is_system_file(const char *path)
{
    static const char *const folders[] = {"/usr/lib", "/usr/bin/", "/usr/sbin/", "/lib/",
                                          "/lib64/",  "/bin/",     "/sbin/"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        if (strncmp(path, folders[i], strlen(folders[i])) == 0)
            return true;
    return false;
}

#define MEASUREMENT_NONE UINT32_MAX

/* A frame in a call path. With children it is a call, and with a cost it is a sampled instruction;
 * it can be both. Several nodes may stand for one path, and some lead to no cost at all. */
struct measurement_node {
    uint32_t parent; /* a lower index, or MEASUREMENT_NONE for a root, which is a placeholder */
    uint32_t module; /* or MEASUREMENT_NONE for a placeholder */
    /* A file address inside the instruction (the return address less one, for a call), or an
     * enum placeholder. */
    uint64_t file_addr;
};

struct measurement_cost {
    uint32_t node, metric;
    uint64_t samples;
    double value; /* in the metric's unit */
};

typedef VEC(struct measurement_cost) measurement_costs;

/* What timeline.h needs to decode a thread's samples. */
struct thread_timeline {
    row_ranges rows;
    uint32_t *cost_of_node; /* by a node's number in the file: one of its costs, from 1; or 0 */
    size_t node_count, metric_count;
    double *scales; /* by metric: what calibration multiplied the costs by */
};

struct measurement_thread {
    uint32_t number; /* in order of creation, from 0; threads with no sample leave gaps */
    uint32_t tid;
    char name[16];
    uint64_t cpu_ns;
    uint32_t last_node;              /* where it was last seen, or MEASUREMENT_NONE */
    measurement_costs costs;         /* a node may appear more than once */
    struct thread_timeline timeline; /* it refers to the costs, so keep their order */
};

struct measurement {
    struct measurement_identity identity;
    struct measurement_status status;
    uint64_t ignored_bytes; /* after the last whole record, in a file that was cut or damaged */
    double cpu_gap_ns;      /* the threads' CPU time less the sum of their samples, as taken */
    VEC(struct measurement_metric) metrics;
    VEC(struct measurement_module) modules;
    /* Of all threads. Start-up frames above `main` and thread functions are gone, and a thread's
     * frames hang under the call that created it. */
    VEC(struct measurement_node) nodes;
    VEC(struct measurement_thread) threads; /* by number */
    VEC(struct measurement_table) tables;
};

/* On failure the error names the file, and nothing is left to free. */
int measurement_load(struct measurement *out, const char *path, struct error *err);
void measurement_free(struct measurement *measurement);
void measurement_identity_free(struct measurement_identity *identity);

/* One that owns its strings, and so outlives its measurement. */
struct measurement_module measurement_module_duplicate(const struct measurement_module *module);
void measurement_module_free(struct measurement_module *module);

/* Adds a node, for costs that have no call path. */
uint32_t measurement_add_root(struct measurement *out, enum placeholder placeholder);

/* The name of the kernel or generated function that a module stands for, or NULL. */
const char *measurement_module_function(const struct measurement_module *module);

/* Such as "<program root>". */
const char *measurement_placeholder_name(enum placeholder placeholder);

/* Such as "seconds". */
const char *measurement_unit_name(enum metric_unit unit);

/* The name of a count in the `quality` table, such as "samples". */
const char *measurement_count_name(enum count_kind kind);
