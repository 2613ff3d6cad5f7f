/* SPDX-License-Identifier: BSD-3-Clause */
/* tree_json.c - a tree for scripts. Rows are flat and written one by one: few readers can follow
 * JSON as deep as a stack. */
#include <inttypes.h>

#include "hpcview/ratio_columns.h"
#include "hpcview/tree_walk.h"
#include "lib/base/intern.h"

/* What a row says of its code, but for the context. Many rows say the same. */
struct subject {
    uint32_t is_module, scope, call_file, call_line;
};

struct writer {
    FILE *out;
    const struct profile *profile;
    INTERNED(struct subject) subjects;
    VEC(char *) fields; /* as the subjects */
};

static char *format_subject(const struct database *db, struct subject subject, uint32_t context)
{
    json_t *json = jsonify_code(db, context);
    json_object_del(json, "context_id");
    json_object_set_new(json, "call_file", jsonify_string(db, subject.call_file));
    json_object_set_new(json, "call_line",
                        subject.call_line ? json_integer(subject.call_line) : json_null());
    if (subject.is_module)
        json_object_update_new(json, json_pack("{ss sO sn sn sn}", "kind", "module", "name",
                                               json_object_get(json, "module"), "address", "file",
                                               "line"));
    return jsonify_format(json, JSON_EMBED);
}

static void write_subject(struct writer *writer, const struct view_row *row)
{
    const struct database *db = writer->profile->db;
    uint32_t context =
        row->kind == ROW_CALLER ? profile_caller(writer->profile, row->context) : row->context;
    struct subject subject = {.is_module = row->kind == ROW_MODULE,
                              .scope = db->contexts.at[context].scope};
    if (row->kind == ROW_CONTEXT || row->kind == ROW_CALLER) {
        subject.call_file = db->contexts.at[row->context].call_file;
        subject.call_line = db->contexts.at[row->context].call_line;
    }
    uint32_t id = intern(&writer->subjects, subject);
    if (id >= writer->fields.count)
        vec_push(&writer->fields, format_subject(db, subject, context));
    fprintf(writer->out, "\"context_id\": %" PRIu32 ", %s", context, writer->fields.at[id]);
}

static void write_row(struct writer *writer, const struct tree_entry *entry)
{
    FILE *out = writer->out;
    fprintf(out, "%s\n{\"id\": %zu, \"parent\": ", entry->number ? "," : "", entry->number);
    if (entry->depth)
        fprintf(out, "%zu, \"depth\": %zu, ", entry->parent, entry->depth);
    else
        fputs("null, \"depth\": 0, ", out);
    write_subject(writer, entry->row);
    fputs(", \"total\": ", out);
    jsonify_write(out, jsonify_number(entry->row->cost.inclusive), JSON_ENCODE_ANY);
    fputs(", \"self\": ", out);
    jsonify_write(out, jsonify_number(entry->row->cost.self), JSON_ENCODE_ANY);
    fputs(", \"derived\": ", out);
    if (writer->profile->ratios)
        jsonify_write(out, ratio_json(writer->profile->ratios, &entry->ratios), 0);
    else
        fputs("{}", out);
    fputs(entry->is_cut ? ", \"cut\": true}" : ", \"cut\": false}", out);
}

void tree_print_json(FILE *out, struct tree_walk *walk)
{
    const struct tree_options *options = walk->options;
    struct writer writer = {out, .profile = walk->view.profile};
    json_t *header = jsonify_header(writer.profile);
    jsonify_set(header, "total", writer.profile->total);
    json_object_set_new(header, "view", json_string(tree_view_names[options->view]));
    json_object_set_new(header, "sort", json_string(tree_order_names[options->order]));
    jsonify_set(header, "threshold", options->threshold);
    jsonify_set(header, "depth", options->depth);
    fputc('{', out);
    jsonify_write(out, header, JSON_EMBED);
    fputs(", \"rows\": [", out);
    vec_reserve(&writer.fields, 1);
    for (struct tree_entry entry; !ferror(out) && tree_walk_next(walk, &entry);)
        write_row(&writer, &entry);
    fprintf(out, "\n], \"hidden\": {\"small\": %zu, \"deep\": %zu}}\n", walk->too_small,
            walk->too_deep);
    for (size_t i = 0; i < writer.fields.count; i++)
        free(writer.fields.at[i]);
    vec_free(&writer.fields);
    intern_free(&writer.subjects);
}
