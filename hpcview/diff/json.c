/* SPDX-License-Identifier: BSD-3-Clause */
/* A comparison for scripts; docs/compare.md describes the fields. */
#include "hpcview/diff/diff.h"
#include "hpcview/jsonify.h"

static json_t *place_json(struct source_place place)
{
    return json_pack("{so so}", "file", jsonify_text(place.file), "line",
                     place.file ? json_integer(place.line) : json_null());
}

static json_t *change_json(const struct comparison *comparison, const struct change *change)
{
    static const char *const verdicts[] = {"same", "unsure", "grew", "shrank"};
    double growth = change_growth(change);
    return json_pack("{so so so so so ss}", "old", jsonify_number(change->cost[SIDE_OLD]), "new",
                     jsonify_number(change->cost[SIDE_NEW]), "change", jsonify_number(growth),
                     "percent",
                     jsonify_number(100 * growth / comparison->costs.total.cost[SIDE_OLD]), "noise",
                     jsonify_number(change->margin), "verdict", verdicts[change->verdict]);
}

static json_t *lines_json(const struct changes *changes, const struct change_parts *parts)
{
    json_t *list = json_array();
    for (size_t i = 0; i < parts->count; i++) {
        json_t *line = place_json(changes->match.line_places.at[parts->at[i].id]);
        json_object_set_new(line, "change", jsonify_number(parts->at[i].growth));
        json_array_append_new(list, line);
    }
    return list;
}

static json_t *paths_json(const struct changes *changes, const struct change_parts *parts)
{
    json_t *list = json_array();
    for (size_t i = 0; i < parts->count; i++) {
        name_list names = changes_path_names(changes, parts->at[i].id);
        json_t *frames = json_array();
        for (size_t depth = 0; depth < names.count; depth++)
            json_array_append_new(frames, jsonify_text(names.at[depth]));
        vec_free(&names);
        json_array_append_new(list, json_pack("{so so}", "frames", frames, "change",
                                              jsonify_number(parts->at[i].growth)));
    }
    return list;
}

static json_t *functions_json(const struct comparison *comparison, const struct changes *changes)
{
    json_t *list = json_array();
    for (size_t i = 0; i < changes->functions.count; i++) {
        const struct function_change *row = &changes->functions.at[i];
        json_t *function = json_pack("{so}", "name", jsonify_text(row->name));
        json_object_update_new(function, place_json(row->place));
        json_object_update_new(function, change_json(comparison, &row->change));
        json_object_set_new(function, "includes_callees", json_boolean(row->includes_callees));
        json_object_set_new(function, "lines", lines_json(changes, &row->lines));
        json_object_set_new(function, "paths", paths_json(changes, &row->paths));
        json_array_append_new(list, function);
    }
    return list;
}

static json_t *side_json(const struct comparison *comparison, enum side side)
{
    const struct side_summary *summary = &comparison->sides[side];
    json_t *runs = json_array();
    for (size_t i = 0; i < comparison->request.runs[side].count; i++)
        json_array_append_new(runs, jsonify_text(comparison->request.runs[side].at[i].name));
    return json_pack("{so so so so so sI}", "runs", runs, "ranks", jsonify_number(summary->ranks),
                     "threads", jsonify_number(summary->threads), "elapsed",
                     jsonify_number(summary->seconds), "queued", jsonify_number(summary->queued),
                     "incomplete", (json_int_t)summary->incomplete);
}

static json_t *scaling_json(const struct comparison *comparison)
{
    if (comparison->request.scaling == SCALING_NONE)
        return json_null();
    return json_pack("{ss so so}", "kind",
                     comparison->request.scaling == SCALING_STRONG ? "strong" : "weak",
                     "efficiency", jsonify_number(comparison_efficiency(comparison)), "causes",
                     functions_json(comparison, &comparison->causes));
}

json_t *diff_json(const struct comparison *comparison)
{
    const struct comparison_request *request = &comparison->request;
    const struct {
        const char *key;
        json_t *value;
    } fields[] = {
        {"old", side_json(comparison, SIDE_OLD)},
        {"new", side_json(comparison, SIDE_NEW)},
        {"threshold", jsonify_number(request->threshold)},
        {"fail_above", request->fail_above < 0 ? json_null() : jsonify_number(request->fail_above)},
        {"failed", json_boolean(comparison_fails(comparison))},
        {"total", change_json(comparison, &comparison->costs.total)},
        {"functions", functions_json(comparison, &comparison->costs)},
        {"scaling", scaling_json(comparison)},
    };
    json_t *root = jsonify_header(&comparison->unit);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        json_object_set_new(root, fields[i].key, fields[i].value);
    return root;
}
