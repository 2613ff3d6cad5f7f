/* SPDX-License-Identifier: BSD-3-Clause */
/* compare.c - the shown run against the old ones: what `hpcview diff` says, and the call paths. */
#include "hpcview/diff/diff.h"
#include "hpcview/model/change_tree.h"
#include "hpcview/server/pieces.h"
#include "hpcview/server/transcript.h"
#include "lib/base/number_list.h"

/* The comparison's runs are narrowed anew for the next one, so only its changes are used later. */
struct compared {
    struct comparison comparison;
    struct change_tree tree;
    json_t *json;
};

static void release_compared(void *value)
{
    struct compared *compared = value;
    json_decref(compared->json);
    change_tree_free(&compared->tree);
    comparison_free(&compared->comparison);
    free(compared);
}

static void complete_functions(json_t *functions, const struct changes *changes)
{
    for (size_t i = 0; i < json_array_size(functions); i++) {
        const struct change_parts *paths = &changes->functions.at[i].paths;
        uint32_t context =
            paths->count ? changes->paths.at[paths->at[0].id].context : DATABASE_NONE;
        json_object_set_new(json_array_get(functions, i), "context", reply_index(context));
    }
    add_labels(functions);
}

static json_t *comparison_json(const struct comparison *comparison)
{
    json_t *json = diff_json(comparison);
    complete_functions(json_object_get(json, "functions"), &comparison->costs);
    complete_functions(json_object_get(json_object_get(json, "scaling"), "causes"),
                       &comparison->causes);
    struct transcript notes;
    diff_print_notes(transcript_begin(&notes), comparison);
    json_object_set_new(json, "notes", transcript_end(&notes));
    return json;
}

static const struct compared *request_compared(struct request *request, struct error *err)
{
    struct diff_runs *runs = &request->session->runs;
    if (!runs->sides[SIDE_OLD].count) {
        error_set(err, "there is no run to compare with; start hpcview with --old RUN");
        return NULL;
    }
    struct subject *subject = request_subject(request, err);
    struct compared *compared = subject ? subject_recall(subject, "compared") : NULL;
    if (!subject || compared)
        return compared;
    const struct database *db = subject->profile.db;
    const char *metric = database_text(db, db->metrics.at[subject->profile.metric].name);
    struct selection_request selection = request_selection(request);
    compared = alloc_zeroed(1, sizeof *compared);
    if (diff_runs_compare(&compared->comparison, runs, metric, &selection, err) < 0) {
        free(compared);
        return NULL;
    }
    compared->json = comparison_json(&compared->comparison);
    change_tree_init(&compared->tree, &compared->comparison.costs);
    subject_remember(subject, "compared", compared, release_compared);
    return compared;
}

int endpoint_compare(struct request *request, struct error *err)
{
    const struct compared *compared = request_compared(request, err);
    return compared ? reply_json(request, json_incref(compared->json)) : -1;
}

static json_t *row_json(const struct changes *changes, struct change_row row)
{
    const struct match *match = &changes->match;
    const struct path_change *path = &changes->paths.at[row.path];
    uint32_t name = match->functions.at[match->paths.at[row.path].function].name;
    return json_pack("{sI sI so so so so so}", "path", (json_int_t)row.path, "depth",
                     (json_int_t)row.depth, "name", jsonify_text(strtab_get(&match->texts, name)),
                     "old", jsonify_number(path->cost[SIDE_OLD]), "new",
                     jsonify_number(path->cost[SIDE_NEW]), "context", reply_index(path->context),
                     "isOpen", row.has_callees ? json_boolean(row.is_open) : json_null());
}

int endpoint_compare_paths(struct request *request, struct error *err)
{
    const struct compared *compared = request_compared(request, err);
    if (!compared)
        return -1;
    const struct changes *changes = &compared->comparison.costs;
    const char *toggled = request_text(request, "toggled");
    if (toggled && number_list_holds(toggled, 0) < 0)
        return error_set(err, "toggled takes " NUMBER_LIST_EXAMPLES ", not '%s'", toggled);
    change_rows rows = change_tree_rows(&compared->tree, toggled);
    json_t *list = json_array();
    for (size_t i = 0; i < rows.count; i++)
        json_array_append_new(list, row_json(changes, rows.at[i]));
    vec_free(&rows);
    return reply_json(request, add_labels(list));
}
