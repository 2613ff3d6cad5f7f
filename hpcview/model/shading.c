/* SPDX-License-Identifier: BSD-3-Clause */
/* The function that each context shows on the timeline; lanes.h has the contract. */
#include <math.h>
#include <string.h>

#include "hpcview/model/lanes.h"
#include "hpcview/model/waiting.h"
#include "lib/database/hpctrace.h"

#define DOMINANT_SHARE 0.85 /* of the work */
#define NOTABLE_SHARE 0.005

/* By context, the inclusive cost without waiting; and then that of all. The caller frees it. */
static double *find_work(const struct profile *profile, const bool *waits)
{
    const struct database *db = profile->db;
    size_t count = db->contexts.count;
    double *work = alloc_zeroed(count + 1, sizeof *work);
    for (size_t context = count; context--;) {
        const struct db_context *at = &db->contexts.at[context];
        if (at->end == context + 1)
            work[context] = profile->inclusive[context];
        if (!waits[at->scope])
            work[at->parent == DATABASE_NONE ? count : at->parent] += work[context];
        else
            memset(work + context, 0, (at->end - context) * sizeof *work);
    }
    return work;
}

/* One more than that of the deepest frame with nearly all the work. */
static uint32_t choose_depth(const struct profile *profile, const uint32_t *depths,
                             const bool *waits)
{
    size_t count = profile->db->contexts.count;
    double *work = find_work(profile, waits);
    uint32_t dominated = 0;
    for (size_t context = 0; context < count; context++)
        if (depths[context] > dominated && work[context] > DOMINANT_SHARE * work[count])
            dominated = depths[context];
    free(work);
    return dominated + 1;
}

/* By context. Sets the deepest ones too. */
static uint32_t *find_depths(struct shading *shading)
{
    const struct profile *profile = shading->profile;
    const struct database *db = profile->db;
    uint32_t *depths = alloc_zeroed(db->contexts.count, sizeof *depths);
    shading->deepest = 1;
    for (uint32_t context = 0; context < db->contexts.count; context++) {
        uint32_t parent = db->contexts.at[context].parent;
        uint32_t depth = depths[context] =
            parent == DATABASE_NONE ? !context_is_plain_root(db, context)
                                    : depths[parent] + (profile->frame[context] == context);
        if (depth > shading->deepest)
            shading->deepest = depth;
        if (depth > shading->deepest_of_note &&
            profile->inclusive[context] > NOTABLE_SHARE * profile->total)
            shading->deepest_of_note = depth;
    }
    return depths;
}

static bool is_no_activity(const struct database *db, uint32_t frame)
{
    const struct db_scope *scope = context_scope(db, frame);
    return !scope->module && hpctrace_names_gap(database_text(db, scope->name));
}

static void assign_shades(struct shading *shading, const uint32_t *depths, const bool *waits)
{
    const struct profile *profile = shading->profile;
    const struct database *db = profile->db;
    uint32_t *shade_plus_one = alloc_zeroed(db->scopes.count, sizeof *shade_plus_one);
    vec_reserve(&shading->shades, 1);
    for (uint32_t context = 0; context < db->contexts.count; context++) {
        const struct db_context *at = &db->contexts.at[context];
        bool is_root = at->parent == DATABASE_NONE;
        uint32_t shade = is_root ? DATABASE_NONE : shading->of_context[at->parent];
        bool is_gap = profile->frame[context] == context && is_no_activity(db, context);
        bool is_settled =
            is_gap ||
            (!is_root && (shade == DATABASE_NONE || shading->shades.at[shade].is_waiting));
        if (profile->frame[context] == context && !is_settled &&
            (depths[context] <= shading->depth || waits[at->scope])) {
            uint32_t *known = &shade_plus_one[profile->source[at->scope]];
            if (!*known) {
                vec_push(&shading->shades, (struct shade){context, .is_waiting = waits[at->scope]});
                *known = shading->shades.count;
            }
            shade = *known - 1;
            uint32_t *costliest = &shading->shades.at[shade].context;
            if (profile->inclusive[context] > profile->inclusive[*costliest])
                *costliest = context;
        }
        shading->of_context[context] = is_gap ? DATABASE_NONE : shade;
        if (!is_gap && shade != DATABASE_NONE && profile->frame[context] == context)
            shading->shades.at[shade].cost += profile->self[context];
    }
    free(shade_plus_one);
}

static int compare_shades(const void *left, const void *right)
{
    const struct shade *a = left, *b = right;
    return COMPARE(a->is_waiting, b->is_waiting) ?: COMPARE(b->cost, a->cost) ?: COMPARE(a->context, b->context);
}

static void order_shades(struct shading *shading)
{
    vec_sort(&shading->shades, compare_shades);
    uint32_t *place_of = alloc_zeroed(shading->shades.count, sizeof *place_of);
    for (uint32_t place = 0; place < shading->shades.count; place++)
        place_of[shading->of_context[shading->shades.at[place].context]] = place;
    for (size_t context = 0; context < shading->profile->db->contexts.count; context++)
        if (shading->of_context[context] != DATABASE_NONE)
            shading->of_context[context] = place_of[shading->of_context[context]];
    free(place_of);
}

void shading_init(struct shading *out, const struct profile *profile, uint32_t depth,
                  bool marks_waiting)
{
    const struct database *db = profile->db;
    *out = (struct shading){profile, depth,
                            .of_context = alloc_zeroed(db->contexts.count, sizeof(uint32_t))};
    uint32_t *depths = find_depths(out);
    bool *waits = waiting_scopes(db);
    out->depth = (uint32_t)fmin(depth ?: choose_depth(profile, depths, waits), out->deepest);
    if (!marks_waiting)
        memset(waits, false, db->scopes.count);
    assign_shades(out, depths, waits);
    order_shades(out);
    free(waits);
    free(depths);
}

void shading_free(struct shading *shading)
{
    free(shading->of_context);
    vec_free(&shading->shades);
}
