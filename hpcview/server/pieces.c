/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/server/pieces.h"

#include <math.h>
#include <string.h>

#include "lib/base/files.h"
#include "lib/base/text.h"

enum {
    NAME_WIDTH = 56,
    BRIEF_WIDTH = 36,
    PLACE_WIDTH = 40,
};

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

json_t *label_json(const char *name)
{
    return name ? json_string(label_name(name, NAME_WIDTH).text) : json_null();
}

json_t *add_labels(json_t *json)
{
    bool is_list = json_is_array(json);
    for (size_t i = 0; i < (is_list ? json_array_size(json) : 1); i++) {
        json_t *object = is_list ? json_array_get(json, i) : json;
        json_object_set_new(object, "label",
                            label_json(json_string_value(json_object_get(object, "name"))));
    }
    return json;
}

/* With no mark for the namespaces that are left out, as every letter counts. */
static struct label brief_name(const char *name)
{
    static const char mark[] = "..::";
    struct label label = label_name(name, BRIEF_WIDTH);
    return label_format("%s", label.text + (text_starts_with(label.text, mark) ? strlen(mark) : 0));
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
        jsonify_text(label_format("%s%s", lead, brief_name(*telling ? telling : name).text).text),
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

json_t *levels_json(const struct database *db, enum level_kind kind, struct time_axis axis)
{
    struct spread *levels = levels_over_time(db, kind, axis);
    json_t *mean = json_array(), *most = json_array();
    const struct spread *peak = levels;
    for (const struct spread *level = levels; level < levels + axis.columns; level++) {
        json_array_append_new(mean, jsonify_number(round(level->sum / (double)level->count)));
        json_array_append_new(most, jsonify_number(level->count ? level->most : NAN));
        peak = level->most > peak->most ? level : peak;
    }
    json_t *json =
        json_pack("{so so so}", "mean", mean, "most", most, "peak", jsonify_number(peak->most));
    if (!peak->count) {
        json_decref(json);
        json = json_null();
    }
    free(levels);
    return json;
}
