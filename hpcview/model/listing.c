/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/listing.h"

#include "lib/base/intern.h"

/* Of a line, itself; of a frame, its call. It is 0 unless that is in the file. */
static uint32_t line_in(const struct database *db, uint32_t context, uint32_t file)
{
    const struct db_context *call = &db->contexts.at[context];
    const struct db_scope *scope = context_scope(db, context);
    if (scope->kind == CONTEXT_LINE)
        return scope->file == file ? scope->line : 0;
    return scope->kind != CONTEXT_LOOP && call->call_file == file ? call->call_line : 0;
}

static int compare_lines(const void *left, const void *right)
{
    return COMPARE(((const struct line_cost *)left)->line, ((const struct line_cost *)right)->line);
}

line_costs listing_costs(const struct profile *profile, uint32_t file, uint32_t within)
{
    const struct database *db = profile->db;
    bool is_all = within == DATABASE_NONE;
    size_t end = is_all ? db->contexts.count : db->contexts.at[within].end;
    line_costs costs = {0};
    INTERNED(uint32_t) lines = {0};
    vec_reserve(&costs, 1);
    for (uint32_t context = is_all ? 0 : within + 1; context < end; context++) {
        /* Nearly all are of other files, and this test of that is one that the CPU predicts. */
        if (db->contexts.at[context].call_file != file && context_scope(db, context)->file != file)
            continue;
        uint32_t line = profile->inclusive[context] ? line_in(db, context, file) : 0;
        if (!line)
            continue;
        uint32_t place = intern(&lines, line);
        if (place >= costs.count)
            vec_push(&costs, (struct line_cost){.line = line});
        tally_add(&costs.at[place].cost, profile, context,
                  context_is_frame(db, context) ? 0 : profile->self[context]);
    }
    intern_free(&lines);
    vec_sort(&costs, compare_lines);
    return costs;
}

uint32_t listing_heaviest(const struct profile *profile, uint32_t context)
{
    uint32_t source = profile_source(profile, context);
    for (uint32_t other = 0; other < profile->db->contexts.count; other++)
        if (profile_source(profile, other) == source &&
            profile->inclusive[other] > profile->inclusive[context])
            context = other;
    return context;
}

struct line_span listing_span(const struct profile *profile, uint32_t context)
{
    const struct database *db = profile->db;
    const struct db_scope *scope = context_scope(db, context);
    struct line_span span = {scope->line, scope->line, scope->line};
    double most = 0;
    for (uint32_t part = context + 1; part < db->contexts.at[context].end;) {
        uint32_t line = profile->inclusive[part] ? line_in(db, part, scope->file) : 0;
        span.last = line > span.last ? line : span.last;
        if (line >= span.first && profile->inclusive[part] > most) {
            most = profile->inclusive[part];
            span.hottest = line;
        }
        part = context_is_frame(db, part) ? db->contexts.at[part].end : part + 1;
    }
    return span;
}
