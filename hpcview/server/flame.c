/* SPDX-License-Identifier: BSD-3-Clause */
/* flame.c - the boxes of the flame graph that are wide enough to see.
 *   zoom    a context in the box that fills the width
 *   parts   of that width; narrower boxes are left out
 *   change  to add the costs of the old runs */
#include "hpcview/model/flame.h"

#include "hpcview/server/pieces.h"
#include "lib/base/intern.h"

enum {
    MAX_BOXES = 20000,
    MAX_PARTS = 100000,
};

static void release_flame(void *flame)
{
    flame_free(flame);
    free(flame);
}

static struct flame *find_flame(struct subject *subject)
{
    struct flame *flame = subject_recall(subject, "flame");
    if (!flame) {
        flame = alloc_zeroed(1, sizeof *flame);
        flame_init(flame, &subject->profile);
        subject_remember(subject, "flame", flame, release_flame);
    }
    return flame;
}

static const char *unit_of(const struct profile *profile)
{
    return database_text(profile->db, profile->db->metrics.at[profile->metric].unit);
}

/* The old run in the metric and selection that are shown. Free both in any case. */
static int read_old_run(struct profile *out, struct selection *selection,
                        const struct compared_run *run, const struct request *request,
                        const struct profile *shown, struct error *err)
{
    const struct database *db = run->db->selection ? run->db->selection->whole : run->db;
    const char *name = database_text(shown->db, shown->db->metrics.at[shown->metric].name);
    struct selection_request wanted = request_selection(request);
    uint32_t metric;
    if (profile_find_metric(db, name, &metric, err) < 0 ||
        session_narrow(out, selection, db, metric, &wanted, err) < 0)
        return error_prefix(err, "%s", run->name);
    if (strcmp(unit_of(out), unit_of(shown)) != 0)
        return error_set(err, "%s has %s in %s, not %s", run->name, name, unit_of(out),
                         unit_of(shown));
    return 0;
}

static const struct flame_change *find_changes(const struct request *request,
                                               struct subject *subject, const struct flame *flame,
                                               struct error *err)
{
    struct flame_change *changes = subject_recall(subject, "flame changes");
    if (changes)
        return changes;
    const struct opened_side *side = &request->session->runs.sides[SIDE_OLD];
    struct profile *old = alloc_zeroed(side->count, sizeof *old);
    struct selection *selections = alloc_zeroed(side->count, sizeof *selections);
    int rc = side->count ? 0 : error_set(err, "there is no run to compare with; give --old RUN");
    for (size_t i = 0; rc == 0 && i < side->count; i++)
        rc = read_old_run(&old[i], &selections[i], &side->runs[i], request, flame->profile, err);
    if (rc == 0) {
        changes = flame_changes(flame, old, side->count);
        subject_remember(subject, "flame changes", changes, free);
    }
    for (size_t i = 0; i < side->count; i++) {
        profile_free(&old[i]);
        selection_free(&selections[i]);
    }
    free(old);
    free(selections);
    return changes;
}

/* A box is [context, depth, start, total, self, function], then [old, new, exceeds noise] if there
 * are changes; its function is [name, label, module]. */
static json_t *boxes_json(const struct flame *flame, box_list list,
                          const struct flame_change *changes)
{
    const struct database *db = flame->profile->db;
    json_t *boxes = json_array(), *functions = json_array();
    INTERNED(uint32_t) sources = {0};
    for (size_t i = 0; i < list.count; i++) {
        const struct flame_box *box = &flame->boxes.at[list.at[i]];
        uint32_t function = intern(&sources, i ? box->source : DATABASE_NONE);
        if (function == json_array_size(functions)) {
            const struct db_scope *scope = i ? &db->scopes.at[box->source] : NULL;
            const char *name = scope ? database_text(db, scope->name) : "all";
            json_array_append_new(functions,
                                  json_pack("[ooI]", jsonify_text(name), label_json(name),
                                            (json_int_t)(scope ? scope->module : 0)));
        }
        json_t *fields = json_pack("[oioooi]", reply_index(box->context), (int)box->depth,
                                   jsonify_number(box->start), jsonify_number(box->total),
                                   jsonify_number(box->self), (int)function);
        const struct flame_change *change = changes ? &changes[list.at[i]] : NULL;
        if (change)
            json_array_append_new(fields, json_pack("[oob]", jsonify_number(change->old_cost),
                                                    jsonify_number(change->new_cost),
                                                    change->exceeds_noise));
        json_array_append_new(boxes, fields);
    }
    intern_free(&sources);
    return json_pack("{so so}", "boxes", boxes, "functions", functions);
}

int endpoint_flame(struct request *request, struct error *err)
{
    struct subject *subject = request_subject(request, err);
    uint32_t context = DATABASE_NONE, parts = 1000;
    if (!subject ||
        request_index(request, "zoom", subject->profile.db->contexts.count, &context, err) < 0 ||
        request_index(request, "parts", MAX_PARTS + 1, &parts, err) < 0)
        return -1;
    struct flame *flame = find_flame(subject);
    const struct flame_change *changes = NULL;
    if (request_text(request, "change") && !(changes = find_changes(request, subject, flame, err)))
        return -1;
    uint32_t zoom = context == DATABASE_NONE ? FLAME_ROOT : flame->box_of[context];
    const struct flame_box *top = &flame->boxes.at[zoom];
    box_list list = flame_in_sight(flame, zoom, top->total / (parts ?: 1), MAX_BOXES);
    json_t *json = boxes_json(flame, list, changes);
    json_object_set_new(json, "zoom", reply_index(top->context));
    json_object_set_new(json, "isCut", json_boolean(list.count >= top->depth + MAX_BOXES));
    vec_free(&list);
    return reply_json(request, json);
}
