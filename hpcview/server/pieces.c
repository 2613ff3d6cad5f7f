/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/server/pieces.h"

#include <math.h>
#include <string.h>

#include "lib/base/files.h"

enum {
    DEFAULT_PARTS = 256,
    NAME_WIDTH = 100,
    BRIEF_WIDTH = 32,
    PLACE_WIDTH = 40,
};

static const double latest_seconds = 1e9;

int request_window(struct window *out, const struct request *request, size_t item_count,
                   const char *parts_name, struct error *err)
{
    *out = (struct window){.count = UINT32_MAX, .parts = DEFAULT_PARTS};
    if (request_index(request, "first", UINT32_MAX, &out->first, err) < 0 ||
        request_index(request, "count", UINT32_MAX, &out->count, err) < 0 ||
        request_index(request, parts_name, MAX_PIXELS_A_SIDE + 1, &out->parts, err) < 0)
        return -1;
    out->count = (uint32_t)fmin(out->count ?: 1, (double)item_count);
    out->first = (uint32_t)fmin(out->first, (double)(item_count - out->count));
    out->parts = (uint32_t)fmin(out->parts ?: 1, out->count);
    return 0;
}

int request_time(uint64_t *out, const struct request *request, const char *name, struct error *err)
{
    double seconds = NAN;
    if (request_real(request, name, &seconds, err) < 0)
        return -1;
    if (seconds < 0 || seconds > latest_seconds)
        return error_set(err, "%s takes seconds since the run began, not %g", name, seconds);
    if (!isnan(seconds))
        *out = database_start_ns(request->session->db) + (uint64_t)llround(seconds * 1e9);
    return 0;
}

int request_axis(struct time_axis *out, const struct request *request, struct error *err)
{
    const struct database *db = request->session->db;
    uint32_t columns = DEFAULT_PARTS;
    *out = (struct time_axis){.start_ns = database_start_ns(db), .end_ns = database_end_ns(db)};
    if (request_time(&out->start_ns, request, "start", err) < 0 ||
        request_time(&out->end_ns, request, "end", err) < 0 ||
        request_index(request, "columns", MAX_PIXELS_A_SIDE + 1, &columns, err) < 0)
        return -1;
    out->columns = columns ?: 1;
    if (out->end_ns <= out->start_ns)
        out->end_ns = out->start_ns + 1;
    return 0;
}

json_t *seconds_json(uint64_t time_ns, uint64_t origin_ns)
{
    return jsonify_number((double)(int64_t)(time_ns - origin_ns) / 1e9);
}

static json_t *holder_json(const struct database *db, size_t thread, struct label label,
                           uint32_t number)
{
    const struct db_process *process = &db->processes.at[db->threads.at[thread].process];
    return json_pack(
        "{so sI so so so}", "label", jsonify_text(label.text), "id", (json_int_t)thread, "rank",
        reply_index(process->rank < 0 ? DATABASE_NONE : (uint32_t)process->rank), "thread",
        reply_index(number), "host", jsonify_text(database_text(db, process->host)));
}

json_t *process_json(const struct database *db, size_t process)
{
    size_t first = 0;
    for (size_t last = db->threads.count - 1; first < last;) {
        size_t middle = first + (last - first) / 2;
        if (db->threads.at[middle].process < process)
            first = middle + 1;
        else
            last = middle;
    }
    return holder_json(db, first, label_process(db, process), DATABASE_NONE);
}

json_t *thread_json(const struct database *db, size_t thread)
{
    return holder_json(db, thread, label_thread(db, thread), db->threads.at[thread].number);
}

/* An address would help only to tell unnamed code apart. */
static struct label place_of(const struct database *db, uint32_t context)
{
    const struct db_scope *scope = context_scope(db, context);
    return scope->line || scope->kind == CONTEXT_LOOP
               ? label_place(db, context, PLACE_WIDTH)
               : label_fit(path_base(database_text(db, scope->module)), PLACE_WIDTH);
}

static json_t *placed_json(const struct profile *profile, uint32_t context, struct label place)
{
    static const char *const leads[] = {"", "", "loop in ", "line in "};
    const struct database *db = profile->db;
    const char *name = database_text(db, context_scope(db, profile->frame[context])->name);
    bool is_unnamed = scope_is_unnamed(db, context_scope(db, profile->frame[context]));
    const char *telling = is_unnamed ? strchr(name, '>') + 1 : name; /* its address and module */
    const char *lead = leads[context_scope(db, context)->kind];
    return json_pack(
        "{so so so so}", "context", reply_index(context), "name",
        jsonify_text(label_format("%s%s", lead, label_name(name, NAME_WIDTH).text).text), "brief",
        jsonify_text(
            label_format("%s%s", lead, label_name(*telling ? telling : name, BRIEF_WIDTH).text)
                .text),
        "place", jsonify_text(place.text));
}

json_t *code_json(const struct profile *profile, uint32_t context)
{
    return context == DATABASE_NONE ? json_null()
                                    : placed_json(profile, context, place_of(profile->db, context));
}

json_t *stack_json(const struct profile *profile, uint32_t context)
{
    const struct database *db = profile->db;
    json_t *stack = json_array();
    if (context == DATABASE_NONE)
        return stack;
    struct label place = place_of(db, context);
    for (uint32_t frame = profile->frame[context];
         frame != DATABASE_NONE && !context_is_plain_root(db, frame);
         frame = profile_caller(profile, frame)) {
        json_array_insert_new(
            stack, 0, placed_json(profile, frame, *place.text ? place : place_of(db, frame)));
        place = label_call_site(db, frame, PLACE_WIDTH);
    }
    return stack;
}

struct page *transcript_begin(struct transcript *out)
{
    out->text = NULL;
    out->page = page_on(open_memstream(&out->text, &out->size), PAGE_TEXT);
    return &out->page;
}

json_t *transcript_end(struct transcript *transcript)
{
    json_t *lines = json_array();
    if (transcript->page.out)
        fclose(transcript->page.out);
    for (char *rest = transcript->text, *line; (line = strsep(&rest, "\n"));)
        if (*line)
            json_array_append_new(lines, jsonify_text(line + strspn(line, " ")));
    free(transcript->text);
    return lines;
}

json_t *levels_json(const struct database *db, enum level_kind kind, struct time_axis axis)
{
    struct spread *levels = levels_over_time(db, kind, axis);
    json_t *least = json_array(), *mean = json_array(), *most = json_array();
    const struct spread *peak = levels;
    for (const struct spread *level = levels; level < levels + axis.columns; level++) {
        json_array_append_new(least, jsonify_number(level->count ? level->least : NAN));
        json_array_append_new(mean, jsonify_number(round(level->sum / (double)level->count)));
        json_array_append_new(most, jsonify_number(level->count ? level->most : NAN));
        peak = level->most > peak->most ? level : peak;
    }
    json_t *json = json_pack("{so so so so}", "least", least, "mean", mean, "most", most, "peak",
                             jsonify_number(peak->most));
    if (!peak->count) {
        json_decref(json);
        json = json_null();
    }
    free(levels);
    return json;
}
