/* SPDX-License-Identifier: BSD-3-Clause */
/* run.c - what the page needs to know before it shows anything. */
#include "hpcview/label.h"
#include "hpcview/model/health.h"
#include "hpcview/server/endpoints.h"

static json_t *metrics_json(const struct database *db)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < db->metrics.count; i++) {
        const struct db_metric *metric = &db->metrics.at[i];
        struct label label = label_metric(&(struct profile){.db = db, .metric = i});
        json_array_append_new(list, json_pack("{so so so}", "name",
                                              jsonify_text(database_text(db, metric->name)),
                                              "label", jsonify_text(label.text), "unit",
                                              jsonify_text(database_text(db, metric->unit))));
    }
    return list;
}

static json_t *names_json(const struct session *session, enum side side)
{
    json_t *list = json_array();
    for (size_t i = 0; i < session->runs.sides[side].count; i++)
        json_array_append_new(list, jsonify_text(session->runs.sides[side].runs[i].name));
    return list;
}

int endpoint_run(struct request *request, struct error *err)
{
    const struct session *session = request->session;
    const struct database *db = session->db;
    uint32_t metric;
    if (profile_find_metric(db, session->metric, &metric, err) < 0)
        return -1;
    json_int_t stand_ins = health_has_stand_in(db);
    json_t *run =
        json_pack("{so so si so so}", "title", jsonify_text(database_text(db, db->title)),
                  "metrics", metrics_json(db), "firstMetric", (int)metric, "oldRuns",
                  names_json(session, SIDE_OLD), "newRuns", names_json(session, SIDE_NEW));
    json_object_update_new(
        run, json_pack("{sI sI sI sf sb sb}", "ranks", (json_int_t)db->world_size, "processes",
                       (json_int_t)db->processes.count - stand_ins, "threads",
                       (json_int_t)db->threads.count - stand_ins, "seconds",
                       (double)(database_end_ns(db) - database_start_ns(db)) / 1e9, "hasSamples",
                       database_record_count(db, TIMELINE_SAMPLES) > 0, "hasIntervals",
                       database_record_count(db, TIMELINE_SLICES) > 0));
    json_object_set_new(run, "isImported", json_boolean(health_imported_version(db)));
    return reply_json(request, run);
}
