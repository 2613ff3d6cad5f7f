/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/flame.h"

#include <math.h>

#include "hpcview/model/match.h"

/* How many standard errors a change must exceed; three, as thousands of boxes are judged. */
#define NOISE_MARGIN 3

static uint32_t find_box(struct flame *flame, struct index *index, uint32_t parent,
                         uint32_t context)
{
    uint32_t source = profile_source(flame->profile, context);
    uint64_t hash = hash_mix(hash_mix(1, parent), source);
    struct index_probe probe = index_probe(index, hash);
    for (uint32_t id; index_next(index, &probe, &id);)
        if (flame->boxes.at[id].parent == parent && flame->boxes.at[id].source == source)
            return id;
    uint32_t box = flame->boxes.count;
    index_add(index, hash, box);
    vec_push(&flame->boxes,
             (struct flame_box){context, source, parent, flame->boxes.at[parent].depth + 1,
                                .next_sibling = flame->boxes.at[parent].first_child});
    return flame->boxes.at[parent].first_child = box;
}

void flame_init(struct flame *out, const struct profile *profile)
{
    const struct database *db = profile->db;
    *out = (struct flame){profile, .box_of = alloc_zeroed(db->contexts.count, sizeof *out->box_of)};
    vec_push(&out->boxes, (struct flame_box){.context = DATABASE_NONE, .total = profile->total});
    struct index index = {0};
    for (uint32_t context = 0; context < db->contexts.count; context++) {
        uint32_t parent = db->contexts.at[context].parent;
        out->box_of[context] = parent == DATABASE_NONE ? FLAME_ROOT : out->box_of[parent];
        double cost = profile->inclusive[context];
        if (profile->frame[context] != context || !cost || context_is_plain_root(db, context))
            continue;
        out->box_of[context] = find_box(out, &index, out->box_of[context], context);
        struct flame_box *box = &out->boxes.at[out->box_of[context]];
        box->total += cost;
        box->self += profile->self[context];
        if (cost > profile->inclusive[box->context])
            box->context = context;
    }
    index_free(&index);
}

void flame_free(struct flame *flame)
{
    vec_free(&flame->boxes);
    free(flame->box_of);
}

static int compare_boxes(const void *left, const void *right, void *boxes)
{
    const struct flame_box *a = (struct flame_box *)boxes + *(const uint32_t *)left;
    const struct flame_box *b = (struct flame_box *)boxes + *(const uint32_t *)right;
    return COMPARE(b->total, a->total) ?: COMPARE(a->context, b->context);
}

/* The parent's own start must be known. */
static void lay_out_children(struct flame *flame, uint32_t parent)
{
    struct flame_box *boxes = flame->boxes.at;
    if (boxes[parent].is_laid_out)
        return;
    boxes[parent].is_laid_out = true;
    box_list children = {0};
    for (uint32_t child = boxes[parent].first_child; child; child = boxes[child].next_sibling)
        vec_push(&children, child);
    if (children.count)
        qsort_r(children.at, children.count, sizeof *children.at, compare_boxes, boxes);
    uint32_t *link = &boxes[parent].first_child;
    double start = boxes[parent].start;
    for (size_t i = 0; i < children.count; i++) {
        struct flame_box *child = &boxes[children.at[i]];
        *link = children.at[i];
        link = &child->next_sibling;
        child->start = start;
        start += child->total;
    }
    *link = FLAME_ROOT;
    vec_free(&children);
}

box_list flame_in_sight(struct flame *flame, uint32_t zoom, double least, size_t limit)
{
    const struct flame_box *boxes = flame->boxes.at;
    box_list list = {0};
    size_t above = boxes[zoom].depth;
    vec_reserve(&list, above + 1);
    list.count = above + 1;
    for (uint32_t i = list.count, box = zoom; i--; box = boxes[box].parent)
        list.at[i] = box;
    for (size_t i = 0; i < list.count && list.count < above + limit; i++) {
        uint32_t parent = list.at[i];
        lay_out_children(flame, parent);
        for (uint32_t child = boxes[parent].first_child;
             i >= above && child && boxes[child].total >= least; child = boxes[child].next_sibling)
            vec_push(&list, child);
    }
    return list;
}

struct path_cost {
    double cost, variance;
};

static void add_cost(struct path_cost *sum, const struct profile *profile, double cost,
                     double weight)
{
    uint64_t samples = profile->db->metrics.at[profile->metric].samples;
    sum->cost += weight * cost;
    sum->variance += samples ? weight * weight * cost * profile->total / (double)samples : 0;
}

/* By path, to which the contexts have been matched. */
static void add_run(struct path_cost *paths, const struct matched *matched,
                    const struct profile *profile, double weight)
{
    const struct database *db = profile->db;
    for (uint32_t context = 0; context < db->contexts.count; context++) {
        uint32_t parent = db->contexts.at[context].parent, path = matched[context].path;
        if (parent == DATABASE_NONE || matched[parent].path != path)
            add_cost(&paths[path], profile, profile->inclusive[context], weight);
    }
}

static struct flame_change change_between(struct path_cost before, struct path_cost after)
{
    double noise = NOISE_MARGIN * sqrt(before.variance + after.variance);
    return (struct flame_change){before.cost, after.cost, fabs(after.cost - before.cost) > noise};
}

struct flame_change *flame_changes(const struct flame *flame, const struct profile *old,
                                   size_t old_count)
{
    const struct profile *shown = flame->profile;
    struct match match = {0};
    match_survey(&match, shown->db);
    for (size_t i = 0; i < old_count; i++)
        match_survey(&match, old[i].db);
    struct matched *matched = match_contexts(&match, shown->db, shown->self);
    size_t shown_paths = match.paths.count;
    struct path_cost *after = alloc_zeroed(shown_paths, sizeof *after), *before = NULL;
    add_run(after, matched, shown, 1);
    for (size_t i = 0, known = 0; i < old_count; i++, known = match.paths.count) {
        struct matched *old_matched = match_contexts(&match, old[i].db, old[i].self);
        before = alloc_resize(before, match.paths.count + 1, sizeof *before);
        memset(before + known, 0, (match.paths.count - known) * sizeof *before);
        add_run(before, old_matched, &old[i], 1 / (double)old_count);
        free(old_matched);
    }
    struct flame_change *changes = alloc_zeroed(flame->boxes.count, sizeof *changes);
    for (size_t box = 1; before && box < flame->boxes.count; box++) {
        uint32_t path = matched[flame->boxes.at[box].context].path;
        changes[box] = change_between(before[path], after[path]);
    }
    struct path_cost totals[2] = {0};
    for (size_t i = 0; i < old_count; i++)
        add_cost(&totals[0], &old[i], old[i].total, 1 / (double)old_count);
    add_cost(&totals[1], shown, shown->total, 1);
    changes[FLAME_ROOT] = change_between(totals[0], totals[1]);
    free(before);
    free(after);
    free(matched);
    match_free(&match);
    return changes;
}
