/* SPDX-License-Identifier: BSD-3-Clause */
/* profile.h - the database while it grows, but for what the processes' own notes become. Only the
 * leader's main thread adds to it, and in an order that follows from the measurements alone, which
 * is what makes the output the same for any team. The other members hold a copy. */
#pragma once

#include "hpcprof/rows.h"
#include "lib/database/draft.h"

struct profile {
    /* Its values, cells, quality rows and samples stay empty, as they never come together in
     * memory. Each member fills in the threads and timelines of its own inputs. */
    struct draft draft;
    struct {
        size_t strings, metrics, scopes, contexts, processes;
    } shared; /* how many of each the others have */

    /* The leader's alone, as are the draft's sources and tables. */
    struct batch rows;
    uint64_t trace_start_ns, trace_end_ns; /* as in database_options */
};

static inline uint32_t profile_text(struct profile *profile, const char *text)
{
    return draft_text(&profile->draft, text);
}

/* Valid until the next text is added. */
static inline const char *profile_string(const struct profile *profile, uint32_t offset)
{
    return strtab_get(&profile->draft.strings, offset);
}

static inline const struct db_scope *profile_scope_of(const struct profile *profile,
                                                      uint32_t context)
{
    return &profile->draft.scopes.at[profile->draft.contexts.at[context].scope];
}

/* The innermost context of this kind at or above `context`. There must be one. */
static inline uint32_t profile_enclosing(const struct profile *profile, uint32_t context,
                                         enum context_kind kind)
{
    while (profile_scope_of(profile, context)->kind != kind)
        context = profile->draft.contexts.at[context].parent;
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
