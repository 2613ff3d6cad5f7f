/* SPDX-License-Identifier: BSD-3-Clause */
/* database.h - a merged profile: hpcprof fills this in and writes it, hpcview opens it.
 * Strings are offsets into `strings`; 0 is the empty string and, like line 0, means unknown.
 * Holds: in an opened database every index and offset is in range, whatever the files contained. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/base/error.h"

#define DATABASE_NONE UINT32_MAX

#define DATABASE_UNKNOWN_PROCEDURE "<unknown procedure>"
#define DATABASE_XML "experiment.xml"
#define DATABASE_INDEX "plumbline.index"

enum context_kind {
    CONTEXT_FUNCTION,
    CONTEXT_INLINE,
    CONTEXT_LOOP,
    CONTEXT_LINE, /* a leaf, and the only kind with a cost of its own */
};

/* A piece of the program, the same in every context where it occurs. */
struct db_scope {
    uint64_t entry_addr; /* of a function or loop, in its module */
    uint32_t kind;       /* enum context_kind */
    /* Of a function or inlined function: bare and demangled, or "<unknown procedure> 0x1cc90
     * [libx.so]", or a placeholder such as "<program root>". Empty for loops and lines. */
    uint32_t name;
    uint32_t module; /* its path; empty exactly for a placeholder and the line inside one */
    uint32_t file, line;
    uint32_t function; /* the scope of the innermost function or inlined function; itself if one */
};

/* Contexts are in preorder: the subtree of `i` is [i, end). Roots are placeholder functions. */
struct db_context {
    uint32_t parent; /* DATABASE_NONE for a root */
    uint32_t end;
    uint32_t scope;
    uint32_t call_file, call_line; /* of a function or inlined function */
};

struct db_metric {
    uint32_t name;  /* for --metric and SQL: "cputime", "page-faults" */
    uint32_t title; /* for experiment.xml: "CPUTIME (sec)" */
    uint32_t unit;  /* "seconds", "nanoseconds", "events", "bytes" or "pages" */
    uint32_t reserved;
    double asked_hz; /* 0 if a period in events was asked for */
    uint64_t samples;
};

struct db_process {
    uint64_t start_ns; /* since the Unix epoch */
    uint64_t elapsed_ns;
    int32_t rank; /* -1 for a wrapper script, helper or forked child */
    uint32_t pid;
    uint32_t name; /* the executable's base name */
    uint32_t host, command;
    uint32_t reserved;
};

struct db_thread {
    uint32_t process;
    uint32_t number; /* within the process, in order of creation; 0 is the main thread */
    uint32_t tid;
    uint32_t name;
    uint32_t last_context; /* where it was last seen, or DATABASE_NONE */
    uint32_t reserved;
    uint64_t first_value, value_count; /* its part of `values` */
};

/* One thread's own cost on one line. A thread's values are ordered by context, then metric. */
struct db_value {
    uint32_t context, metric;
    double value;
};

/* A row of the `quality` table: a number, or text if `text` is set. docs/formats/database.md lists
 * the names. */
struct db_quality {
    uint32_t process; /* DATABASE_NONE for the run as a whole */
    uint32_t name, text;
    uint32_t reserved;
    double value;
};

/* A source file that was found. */
struct db_source {
    uint32_t file;    /* as scopes name it */
    uint32_t copy;    /* "src/...", within the database; 0 if none was made */
    uint32_t changed; /* 1 if it was modified after its binary was built */
    uint32_t reserved;
};

/* One of the tables of tables.h. Its cells lie row by row. */
struct db_table {
    uint32_t name, columns;
    uint64_t first_cell, row_count;
};

union db_cell {
    int64_t integer;
    double real;
};

enum timeline_kind {
    TIMELINE_SAMPLES,
    TIMELINE_SLICES,
    TIMELINE_KINDS
};

struct db_extent {
    uint64_t first, count, checksum;
};

/* Where a thread's records lie; timeline.h reads them. */
struct db_timeline {
    struct db_extent extents[TIMELINE_KINDS];
    uint32_t is_thinned; /* 1 if there are fewer entries than there were samples */
    uint32_t reserved;
};

#define DB_ARRAY(type)                                                                             \
    struct {                                                                                       \
        const type *at;                                                                            \
        size_t count;                                                                              \
    }

struct database {
    uint32_t title;       /* the program's name, unless the user gave another */
    uint32_t run_id;      /* several, joined by commas, if several runs were merged on request */
    uint32_t world_size;  /* ranks that the job had; some may have left no measurement */
    uint64_t input_bytes; /* database_input_bytes when they were read; UINT64_MAX if filtered */
    DB_ARRAY(char) strings;
    DB_ARRAY(struct db_metric) metrics;
    DB_ARRAY(struct db_scope) scopes;
    DB_ARRAY(struct db_context) contexts;
    DB_ARRAY(struct db_process) processes; /* ranks in order, then the others */
    DB_ARRAY(struct db_thread) threads;    /* by process, then number */
    DB_ARRAY(struct db_value) values;
    DB_ARRAY(struct db_quality) quality;
    DB_ARRAY(struct db_source) sources; /* by `file` */
    DB_ARRAY(struct db_table) tables;
    DB_ARRAY(union db_cell) cells;
    DB_ARRAY(struct db_timeline) timelines; /* as the threads, or none */
    const void *timeline_records[TIMELINE_KINDS];
    /* Summed over threads: metric m of context c is at [m * contexts.count + c]. */
    DB_ARRAY(double) inclusive;
    struct database_files *files;      /* what database_open mapped */
    const struct selection *selection; /* what hpcview narrowed the costs to, or NULL */
};

static inline const char *database_text(const struct database *db, uint32_t offset)
{
    return db->strings.at + offset;
}

/* Whether the directory holds a database of ours, of any version. */
bool database_is_at(const char *directory);

/* On failure the error names the file, and nothing is left to close. */
int database_open(struct database *out, const char *directory, struct error *err);
void database_close(struct database *db);

/* Whether call paths begin at the placeholder of this name. */
bool database_names_path_root(const char *name);

/* How a name says which module it is in: "[libx.so]", or "[vdso]". The caller frees it. */
char *database_module_label(const char *path);

/* NULL if the source file was not found. */
const struct db_source *database_find_source(const struct database *db, uint32_t file);

/* The path of the copy of a source file (a scope's `file`) inside the opened database, or NULL if
 * it has none. It never leads outside the database. The caller frees it. */
char *database_source_path(const struct database *db, uint32_t file);

/* Where the database of a measurements directory or process file goes by default: beside the
 * directory, with "measurements" changed to "database", else "-database" appended. The caller frees
 * it. */
char *database_default_name(const char *measurements);

/* The size of a process file, or of all those in a measurements directory. It grows while a job
 * runs and when another run is added, which shows that a database is out of date. */
uint64_t database_input_bytes(const char *measurements);
