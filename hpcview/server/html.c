/* SPDX-License-Identifier: BSD-3-Clause */
/* html.c - `hpcview export --format html`: the page, with the answers in it that its overview,
 * flame graph and hot source ask for. */
#include "hpcview/export/export.h"
#include "hpcview/server/bundle.h"
#include "hpcview/server/endpoints.h"

#define SCRIPT_START "<script type=\"module\">"

/* Asks an endpoint, and keeps its answer under `key`. The parameters end with one with no name. */
static int add_answer(json_t *answers, const char *key, endpoint *answer, struct session *session,
                      const struct parameter *parameters, struct error *err)
{
    struct request request = {.session = session};
    for (; parameters && parameters->name; parameters++)
        vec_push(&request.parameters, *parameters);
    int rc = answer(&request, err);
    if (rc == 0)
        json_object_set_new(answers, key,
                            json_loadb(request.reply.bytes, request.reply.size, 0, NULL));
    free(request.reply.bytes);
    vec_free(&request.parameters);
    return rc;
}

/* The source of each function or loop that the overview lists under `name`. */
static int add_sources(json_t *answers, const char *name, struct session *session,
                       struct error *err)
{
    json_t *spots = json_object_get(json_object_get(answers, "overview"), name);
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < json_array_size(spots); i++) {
        json_t *id = json_object_get(json_array_get(spots, i), "context_id");
        char *context = alloc_format("%lld", json_integer_value(id));
        char *key = alloc_format("source %s", context);
        const struct parameter parameters[] = {
            {"context", context}, {"everywhere", "1"}, {"excerpt", "1"}, {0}};
        rc = add_answer(answers, key, endpoint_source, session, parameters, err);
        free(key);
        free(context);
    }
    return rc;
}

static int gather_answers(json_t *answers, const struct profile *profile, struct error *err)
{
    const struct database *db = profile->db;
    struct session session = {.db = db,
                              .metric = database_text(db, db->metrics.at[profile->metric].name)};
    const struct parameter fine[] = {{"parts", "10000"}, {0}};
    int rc = add_answer(answers, "run", endpoint_run, &session, NULL, err) ||
             add_answer(answers, "overview", endpoint_overview, &session, NULL, err) ||
             add_answer(answers, "modules", endpoint_modules, &session, NULL, err) ||
             add_answer(answers, "flame", endpoint_flame, &session, fine, err) ||
             add_sources(answers, "functions", &session, err) ||
             add_sources(answers, "loops", &session, err);
    session_forget(&session);
    return -rc;
}

/* With no "<" in it, the text cannot end its element. */
static int write_escaped(const char *bytes, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] == '<')
            fputs("\\u003c", out);
        else
            putc(bytes[i], out);
    return 0;
}

int export_html(FILE *out, const struct profile *profile, struct error *err)
{
    const char *script = strstr(bundle_html, SCRIPT_START);
    if (!script)
        return error_set(err, BUNDLE_IS_MISSING);
    json_t *answers = json_object();
    int rc = gather_answers(answers, profile, err);
    if (rc == 0) {
        fwrite(bundle_html, 1, script - bundle_html, out);
        fputs("<script type=\"application/json\" id=\"answers\">", out);
        json_dump_callback(answers, write_escaped, out, JSON_COMPACT);
        fprintf(out, "</script>\n%s", script);
    }
    json_decref(answers);
    return rc;
}
