/* SPDX-License-Identifier: BSD-3-Clause */
/* overview.c - the first page, which is the terminal's report; and the modules, for its breakdown
 * and for the other views' colours and menus. */
#include "hpcview/model/modules.h"
#include "hpcview/model/openmp.h"
#include "hpcview/report/report.h"
#include "hpcview/server/endpoints.h"
#include "lib/base/files.h"

static void release_json(void *json)
{
    json_decref(json);
}

static int reply_remembered(struct request *request, const char *key,
                            json_t *(*make)(const struct profile *), struct error *err)
{
    struct subject *subject = request_subject(request, err);
    if (!subject)
        return -1;
    json_t *json = subject_recall(subject, key);
    if (!json)
        subject_remember(subject, key, json = make(&subject->profile), release_json);
    return reply_json(request, json_incref(json));
}

/* What the other commands say first about ranks that are missing or ended badly. */
static json_t *alarm_json(const struct database *db)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return json_null();
    report_warn(stream, db);
    fclose(stream);
    json_t *json = size ? json_string(text) : NULL;
    free(text);
    return json ?: json_null();
}

static json_t *overview_json(const struct profile *profile)
{
    json_t *json = report_brief_json(profile);
    json_object_set_new(json, "alarm", alarm_json(profile->db));
    return json;
}

int endpoint_overview(struct request *request, struct error *err)
{
    return reply_remembered(request, "overview", overview_json, err);
}

static const char *role_of(const struct database *db, uint32_t path)
{
    if (!path)
        return "none";
    if (module_is_program(db, path))
        return "program";
    return path_is_mpi_library(database_text(db, path)) ? "mpi" : "library";
}

static json_t *modules_json(const struct profile *profile)
{
    const struct database *db = profile->db;
    module_costs costs = modules_costs(profile);
    json_t *list = json_array();
    for (const struct module_cost *at = costs.at; at < costs.at + costs.count; at++)
        json_array_append_new(list,
                              json_pack("{sI so ss so}", "id", (json_int_t)at->path, "path",
                                        jsonify_text(database_text(db, at->path)), "role",
                                        role_of(db, at->path), "self", jsonify_number(at->self)));
    vec_free(&costs);
    return json_pack("{so so so}", "total", jsonify_number(profile->total), "waiting",
                     jsonify_number(openmp_waiting_cost(profile)), "modules", list);
}

int endpoint_modules(struct request *request, struct error *err)
{
    return reply_remembered(request, "modules", modules_json, err);
}
