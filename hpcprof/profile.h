/* SPDX-License-Identifier: BSD-3-Clause */
/* profile.h - the database while it grows, but for what the processes' own notes become. Only the
 * leader's main thread adds to it, and in an order that follows from the measurements alone, which
 * is what makes the output the same for any team. The other members hold a copy. */
#pragma once

#include "hpcprof/rows.h"
#include "lib/base/strtab.h"

struct profile {
    uint32_t title, run_id, world_size;
    uint64_t input_bytes;
    struct strtab strings;
    VEC(struct db_metric) metrics;
    VEC(struct db_scope) scopes;
    VEC(struct db_context) contexts;
    VEC(struct db_process) processes;
    struct {
        size_t strings, metrics, scopes, contexts, processes;
    } shared; /* how many of each the others have */

    /* Each member fills in those of its own inputs. */
    VEC(struct db_thread) threads;
    VEC(struct db_timeline) timelines;

    /* The leader's alone. */
    VEC(struct db_source) sources;
    VEC(struct db_table) tables;
    struct batch rows;
    uint64_t trace_start_ns, trace_end_ns; /* as in database_options */
};

static inline uint32_t profile_text(struct profile *profile, const char *text)
{
    return strtab_add(&profile->strings, text);
}

static inline const struct db_scope *profile_scope_of(const struct profile *profile,
                                                      uint32_t context)
{
    return &profile->scopes.at[profile->contexts.at[context].scope];
}

/* The innermost context of this kind at or above `context`. There must be one. */
static inline uint32_t profile_enclosing(const struct profile *profile, uint32_t context,
                                         enum context_kind kind)
{
    while (profile_scope_of(profile, context)->kind != kind)
        context = profile->contexts.at[context].parent;
    return context;
}

/* Adds a quality row about the run as a whole. */
void profile_note(struct profile *profile, const char *name, const char *text);

static inline void profile_add_row(struct profile *profile, enum table_id id,
                                   const union db_cell *cells)
{
    batch_add_row(&profile->rows, id, cells);
}

/* Lists the tables, whose streams are these many bytes. Returns how many rows and cells there are.
 */
struct bulk_rows profile_list_tables(struct profile *profile, const uint64_t *stream_sizes);

/* COLLECTIVE. Brings the others' copies up to date with what the leader has added. */
void profile_share(struct profile *profile, const struct team *team);

/* Valid until the profile next grows. */
struct database profile_as_database(const struct profile *profile);
