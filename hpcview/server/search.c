/* SPDX-License-Identifier: BSD-3-Clause */
/* search.c - the functions whose names hold the parameter `text`, in any letter case: the costliest
 * of them, their number, and their cost together. */
#include "hpcview/server/pieces.h"

enum {
    MAX_MATCHES = 12
};

struct match_cost {
    uint32_t context;
    struct tally cost;
};

static int compare_matches(const void *left, const void *right)
{
    const struct match_cost *a = left, *b = right;
    return COMPARE(b->cost.inclusive, a->cost.inclusive) ?: COMPARE(a->context, b->context);
}

int endpoint_search(struct request *request, struct error *err)
{
    const struct subject *subject = request_subject(request, err);
    if (!subject)
        return -1;
    const struct profile *profile = &subject->profile;
    const struct database *db = profile->db;
    const char *text = request_text(request, "text") ?: "";
    uint32_t *place_plus_one = alloc_zeroed(db->scopes.count, sizeof *place_plus_one);
    VEC(struct match_cost) matches = {0};
    vec_reserve(&matches, 1);
    struct tally all = {0};
    for (uint32_t context = 0; context < db->contexts.count; context++) {
        if (profile->frame[context] != context || !profile->inclusive[context] ||
            context_is_plain_root(db, context))
            continue;
        uint32_t *place = &place_plus_one[profile_source(profile, context)];
        if (!*place && strcasestr(database_text(db, context_scope(db, context)->name), text)) {
            vec_push(&matches, (struct match_cost){.context = context});
            *place = matches.count;
        }
        *place = *place ?: DATABASE_NONE;
        if (*place == DATABASE_NONE)
            continue;
        tally_add(&matches.at[*place - 1].cost, profile, context, profile->self[context]);
        tally_add(&all, profile, context, profile->self[context]);
    }
    vec_sort(&matches, compare_matches);
    json_t *list = json_array();
    for (size_t i = 0; i < matches.count && i < MAX_MATCHES; i++) {
        json_t *match = jsonify_code(db, matches.at[i].context);
        jsonify_set(match, "total", matches.at[i].cost.inclusive);
        json_array_append_new(list, match);
    }
    json_t *json = json_pack("{so}", "matches", add_labels(list));
    jsonify_set(json, "count", (double)matches.count);
    jsonify_set(json, "cost", all.inclusive);
    jsonify_set(json, "total", profile->total);
    vec_free(&matches);
    free(place_plus_one);
    return reply_json(request, json);
}
