/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/jsonify.h"

#include <inttypes.h>
#include <math.h>

#include "hpcview/model/selection.h"
#include "lib/base/text.h"

json_t *jsonify_text(const char *text)
{
    if (!text)
        return json_null();
    char *printable = text_printable(text);
    json_t *string = json_string(printable);
    free(printable);
    return string;
}

json_t *jsonify_string(const struct database *db, uint32_t offset)
{
    return jsonify_text(offset ? database_text(db, offset) : NULL);
}

json_t *jsonify_number(double value)
{
    if (fabs(value) < 0x1p53 && value == floor(value))
        return json_integer((json_int_t)value);
    return json_real(value) ?: json_null();
}

void jsonify_set(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, jsonify_number(value));
}

json_t *jsonify_code(const struct database *db, uint32_t context)
{

    if (context == DATABASE_NONE)
        return json_null();
    const struct db_scope *scope = context_scope(db, context);
    return json_pack(
        "{sI ss so so so so so}", "context_id", (json_int_t)context, "kind", scope_kind_name(scope),
        "name", jsonify_string(db, db->scopes.at[scope->function].name), "module",
        jsonify_string(db, scope->module), "address",
        scope->entry_addr ? json_sprintf("0x%" PRIx64, scope->entry_addr) : json_null(), "file",
        jsonify_string(db, scope->file), "line",
        scope->line ? json_integer(scope->line) : json_null());
}

json_t *jsonify_header(const struct profile *profile)
{
    const struct database *db = profile->db;
    const struct db_metric *metric = &db->metrics.at[profile->metric];
    return json_pack("{si so so so}", "version", JSONIFY_VERSION, "metric",
                     jsonify_string(db, metric->name), "unit", jsonify_string(db, metric->unit),
                     "selection", jsonify_text(db->selection ? db->selection->description : NULL));
}

char *jsonify_format(json_t *value, size_t flags)
{
    char *text = json_dumps(value, flags | JSONIFY_DIGITS);
    json_decref(value);
    if (!text) {
        say("out of memory");
        exit(2);
    }
    return text;
}

/* Jansson would write to a stream a few bytes at a time. */
void jsonify_write(FILE *out, json_t *value, size_t flags)
{
    char *text = jsonify_format(value, flags);
    fputs_unlocked(text, out);
    free(text);
}

void jsonify_print(FILE *out, json_t *root)
{
    jsonify_write(out, root, JSON_INDENT(2));
    fputc('\n', out);
}
