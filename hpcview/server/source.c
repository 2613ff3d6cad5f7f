/* SPDX-License-Identifier: BSD-3-Clause */
/* source.c - the code of a context, with its cost by line or by instruction.
 *   context, everywhere   on its own call path, or on all
 *   show                  source, instructions or call; by default the first that there is
 *   excerpt               only the context's own lines, and a few around them */
#include "hpcview/model/listing.h"
#include "hpcview/server/pieces.h"
#include "lib/base/files.h"
#include "lib/database/tables.h"

enum {
    WINDOW_LINES = 1000, /* of a longer file, about three times as many are sent */
    EXCERPT_MARGIN = 6,
    EXCERPT_REACH = 150,
    MAX_LINE_BYTES = 1000,
    TAB_WIDTH = 8,
};

enum listing {
    SHOW_SOURCE,
    SHOW_INSTRUCTIONS,
    SHOW_CALL,
    SHOW_COUNT
};

static const char *const listings[] = {"source", "instructions", "call", NULL};

enum instruction_column {
    INSTRUCTION_CONTEXT,
    INSTRUCTION_ADDRESS,
    INSTRUCTION_SIZE,
    INSTRUCTION_LOOP,
    INSTRUCTION_DEPTH,
    INSTRUCTION_LINE,
    INSTRUCTION_SAMPLES,
    INSTRUCTION_TEXT,
};

/* A file, and the part of it that is meant. */
struct passage {
    uint32_t file;
    struct line_span span;
    uint32_t within; /* the context whose costs are shown, or DATABASE_NONE for all */
};

static bool has_copy(const struct database *db, uint32_t file)
{
    const struct db_source *source = file ? database_find_source(db, file) : NULL;
    return source && source->copy;
}

/* The function that was compiled with the context in it. */
static uint32_t host_function(const struct database *db, uint32_t context)
{
    while (context_scope(db, context)->kind != CONTEXT_FUNCTION &&
           db->contexts.at[context].parent != DATABASE_NONE)
        context = db->contexts.at[context].parent;
    return context;
}

/* The nearest frame, going outwards, whose call is in a file that we have; or DATABASE_NONE. */
static uint32_t shown_call(const struct profile *profile, uint32_t context)
{
    const struct database *db = profile->db;
    uint32_t frame = profile->frame[context];
    while (frame != DATABASE_NONE &&
           !(db->contexts.at[frame].call_line && has_copy(db, db->contexts.at[frame].call_file)))
        frame = profile_caller(profile, frame);
    return frame != DATABASE_NONE && db->contexts.at[frame].parent != DATABASE_NONE ? frame
                                                                                    : DATABASE_NONE;
}

static json_t *line_json(const char *bytes, size_t size)
{
    char line[MAX_LINE_BYTES + TAB_WIDTH + sizeof "..."];
    size_t length = 0, i = 0;
    size -= size && bytes[size - 1] == '\r';
    for (; i < size && length < MAX_LINE_BYTES; i++)
        if (bytes[i] == '\t')
            do
                line[length++] = ' ';
            while (length % TAB_WIDTH);
        else
            line[length++] = bytes[i] && bytes[i] != '\f' ? bytes[i] : ' ';
    snprintf(line + length, sizeof line - length, "%s", i < size ? "..." : "");
    return jsonify_text(line);
}

/* Adds the text of the lines from `first` to `last`, and how many the file has. */
static int add_text(json_t *json, const struct database *db, uint32_t file, uint64_t first,
                    uint64_t last, struct error *err)
{
    char *path = database_source_path(db, file);
    if (!path)
        return 0;
    struct mapping text;
    int rc = mapping_open(&text, path, err);
    free(path);
    if (rc < 0)
        return -1;
    json_t *lines = json_array();
    uint64_t count = 0;
    for (const char *at = text.data, *end = at + text.size; at < end;) {
        const char *stop = memchr(at, '\n', end - at) ?: end;
        if (++count >= first && count <= last)
            json_array_append_new(lines, line_json(at, stop - at));
        at = stop + (stop < end);
    }
    mapping_close(&text);
    json_object_set_new(json, "text", lines);
    jsonify_set(json, "firstLine", (double)first);
    jsonify_set(json, "lineCount", (double)count);
    return 0;
}

static uint64_t lines_before(uint64_t line, uint64_t count)
{
    return line > count ? line - count : 1;
}

static int add_passage(json_t *json, const struct profile *profile, struct passage passage,
                       bool is_excerpt, struct error *err)
{
    const struct database *db = profile->db;
    struct line_span span = passage.span;
    /* The window moves in steps, so that the page can keep its highlighting. */
    uint64_t step = span.hottest - span.hottest % WINDOW_LINES;
    uint64_t first = lines_before(step, WINDOW_LINES), last = step + 2 * WINDOW_LINES;
    if (is_excerpt) {
        uint64_t lowest = lines_before(span.hottest, EXCERPT_REACH);
        uint64_t highest = (uint64_t)span.hottest + EXCERPT_REACH;
        first = lines_before(span.first > lowest ? span.first : lowest, EXCERPT_MARGIN);
        last = (span.last < highest ? span.last : highest) + EXCERPT_MARGIN;
    }
    line_costs costs = listing_costs(profile, passage.file, passage.within);
    json_t *list = json_array();
    for (const struct line_cost *at = costs.at; at < costs.at + costs.count; at++)
        json_array_append_new(list, json_pack("[Ioo]", (json_int_t)at->line,
                                              jsonify_number(at->cost.inclusive),
                                              jsonify_number(at->cost.self)));
    vec_free(&costs);
    const struct db_source *source = database_find_source(db, passage.file);
    json_object_update_new(
        json, json_pack("{so sb so s[III]}", "file", jsonify_string(db, passage.file), "isChanged",
                        source && source->changed, "costs", list, "span", (json_int_t)span.first,
                        (json_int_t)span.last, (json_int_t)span.hottest));
    return add_text(json, db, passage.file, first, last, err);
}

static json_t *cell_json(union db_cell cell)
{
    return cell.integer == CELL_NULL ? json_null() : json_integer(cell.integer);
}

/* Each is [address, size, loop, depth, line, samples, text]. */
static json_t *instructions_json(const struct database *db, uint32_t context, size_t limit)
{
    const struct db_scope *function = context_scope(db, host_function(db, context));
    struct table_rows rows = database_table(db, TABLE_INSTRUCTION);
    json_t *list = json_array();
    for (size_t i = 0;
         i < rows.count && rows.width > INSTRUCTION_TEXT && json_array_size(list) < limit; i++) {
        const union db_cell *row = rows.cells + i * rows.width;
        if (row[INSTRUCTION_CONTEXT].integer == CELL_NULL ||
            row[INSTRUCTION_TEXT].integer == CELL_NULL ||
            context_scope(db, (uint32_t)row[INSTRUCTION_CONTEXT].integer) != function)
            continue;
        json_t *fields = json_array();
        for (int column = INSTRUCTION_ADDRESS; column < INSTRUCTION_TEXT; column++)
            json_array_append_new(fields, cell_json(row[column]));
        json_array_append_new(
            fields, jsonify_text(database_text(db, (uint32_t)row[INSTRUCTION_TEXT].integer)));
        json_array_append_new(list, fields);
    }
    return list;
}

static int choose_listing(json_t *json, const struct profile *profile, uint32_t context, int wanted)
{
    const struct db_scope *scope = context_scope(profile->db, context);
    json_t *one = instructions_json(profile->db, context, 1), *available = json_array();
    const bool is_there[SHOW_COUNT] = {scope->file && scope->line, json_array_size(one),
                                       shown_call(profile, context) != DATABASE_NONE};
    json_decref(one);
    int best = -1;
    for (int i = SHOW_COUNT; i--;)
        if (is_there[i]) {
            json_array_insert_new(available, 0, json_string(listings[i]));
            if (i != SHOW_SOURCE || best < 0 || has_copy(profile->db, scope->file))
                best = i;
        }
    best = wanted >= 0 && is_there[wanted] ? wanted : best;
    json_object_set_new(json, "available", available);
    json_object_set_new(json, "show", best < 0 ? json_null() : json_string(listings[best]));
    return best;
}

static struct passage find_passage(const struct profile *profile, uint32_t context, bool is_call,
                                   bool is_everywhere)
{
    const struct database *db = profile->db;
    struct passage passage;
    if (is_call) {
        const struct db_context *call = &db->contexts.at[shown_call(profile, context)];
        passage = (struct passage){call->call_file,
                                   .span = {call->call_line, call->call_line, call->call_line}};
        context = call->parent;
    } else {
        passage = (struct passage){context_scope(db, context)->file,
                                   .span = listing_span(profile, context)};
    }
    passage.within = is_everywhere ? DATABASE_NONE : profile->frame[context];
    return passage;
}

int endpoint_source(struct request *request, struct error *err)
{
    const struct subject *subject = request_subject(request, err);
    uint32_t context = DATABASE_NONE;
    int wanted = -1;
    if (!subject ||
        request_index(request, "context", subject->profile.db->contexts.count, &context, err) < 0 ||
        request_choice(request, "show", listings, &wanted, err) < 0)
        return -1;
    if (context == DATABASE_NONE)
        return error_set(err, "name a context");
    const struct profile *profile = &subject->profile;
    bool is_everywhere = request_text(request, "everywhere");
    if (is_everywhere && wanted != SHOW_CALL)
        context = listing_heaviest(profile, context);
    json_t *json = json_pack("{so so}", "code", add_labels(jsonify_code(profile->db, context)),
                             "total", jsonify_number(profile->total));
    int shown = choose_listing(json, profile, context, wanted), rc = 0;
    if (shown == SHOW_INSTRUCTIONS)
        json_object_set_new(json, "instructions",
                            instructions_json(profile->db, context, SIZE_MAX));
    else if (shown >= 0)
        rc = add_passage(json, profile,
                         find_passage(profile, context, shown == SHOW_CALL, is_everywhere),
                         request_text(request, "excerpt"), err);
    if (rc == 0)
        return reply_json(request, json);
    json_decref(json);
    return -1;
}
