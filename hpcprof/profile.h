/* SPDX-License-Identifier: BSD-3-Clause */
/* profile.h - the database while it grows. Only the main thread adds to it, and in an order that
 * follows from the measurements alone, which is what makes the output the same for any -j. */
#pragma once

#include "lib/base/strtab.h"
#include "lib/database/tables.h"

struct profile {
    uint32_t title, run_id, world_size;
    uint64_t input_bytes;
    struct strtab strings;
    VEC(struct db_metric) metrics;
    VEC(struct db_scope) scopes;
    VEC(struct db_context) contexts;
    VEC(struct db_process) processes;
    VEC(struct db_thread) threads;
    VEC(struct db_quality) quality;
    VEC(struct db_source) sources;
    VEC(struct db_table) tables;
    VEC(union db_cell) cells;
    VEC(struct db_timeline) timelines;
    uint64_t trace_start_ns, trace_end_ns; /* as in database_options */
};

static inline uint32_t profile_text(struct profile *profile, const char *text)
{
    return strtab_add(&profile->strings, text);
}

/* Adds a quality row about the run as a whole. */
void profile_note(struct profile *profile, const char *name, const char *text);

/* A table's rows must be added together, with none of another's between them. */
void profile_add_row(struct profile *profile, enum table_id id, const union db_cell *cells);

/* Once the threads are in place. */
struct db_timeline *profile_timeline(struct profile *profile, size_t thread);

/* Valid until the profile next grows. */
struct database profile_as_database(const struct profile *profile);

void profile_free(struct profile *profile);
