/* SPDX-License-Identifier: BSD-3-Clause */
/* memory.c - the selected ranks' memory over time. */
#include <math.h>

#include "hpcview/model/levels.h"
#include "hpcview/server/pieces.h"

/* Null if nothing was recorded in sight. A column is null where no rank was alive. */
static json_t *levels_json(const struct database *db, enum level_kind kind, struct time_axis axis)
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

int endpoint_memory(struct request *request, struct error *err)
{
    struct subject *subject = request_subject(request, err);
    struct time_axis axis;
    if (!subject || request_axis(&axis, request, err) < 0)
        return -1;
    const struct database *db = subject->profile.db;
    uint64_t origin_ns = database_start_ns(db);
    return reply_json(request,
                      json_pack("{so so so so}", "start", seconds_json(axis.start_ns, origin_ns),
                                "end", seconds_json(axis.end_ns, origin_ns), "resident",
                                levels_json(db, LEVEL_RESIDENT, axis), "allocated",
                                levels_json(db, LEVEL_ALLOCATED, axis)));
}
