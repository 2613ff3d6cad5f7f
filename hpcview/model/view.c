/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/view.h"

#include "hpcview/model/openmp.h"

#include <string.h>

#include "lib/base/hash.h"
#include "lib/base/index.h"

/* Members with equal keys share a row. */
struct row_key {
    uint32_t identity, call_file, call_line;
};

/* The children of one row, while they are being made at the end of the view's rows. */
struct brood {
    struct view *view;
    size_t first_row;
    VEC(struct row_key) keys;
    struct index index;
};

void view_init(struct view *out, const struct profile *profile, enum view_kind kind,
               enum view_order order)
{
    *out = (struct view){.profile = profile, .kind = kind, .order = order};
    vec_push(&out->rows,
             (struct view_row){.kind = ROW_ROOT,
                               .context = DATABASE_NONE,
                               .cost = {.inclusive = profile->total, .self = profile->total},
                               .weight = profile->total});
}

void view_free(struct view *view)
{
    for (size_t i = 0; i < view->rows.count; i++)
        vec_free(&view->rows.at[i].members);
    vec_free(&view->rows);
}

static struct view_row *find_row(struct brood *brood, enum row_kind kind, struct row_key key,
                                 uint32_t context)
{
    struct view *view = brood->view;
    uint64_t hash =
        hash_mix(hash_mix(1, key.identity), (uint64_t)key.call_file << 32 | key.call_line);
    struct index_probe probe = index_probe(&brood->index, hash);
    for (uint32_t id; brood->keys.count && index_next(&brood->index, &probe, &id);)
        if (!memcmp(&brood->keys.at[id], &key, sizeof key))
            return &view->rows.at[brood->first_row + id];
    index_add(&brood->index, hash, brood->keys.count);
    vec_push(&brood->keys, key);
    vec_push(&view->rows, (struct view_row){.kind = kind, .context = context});
    return &view->rows.at[view->rows.count - 1];
}

static void add_member(struct brood *brood, enum row_kind kind, struct row_key key,
                       struct view_member member, uint32_t context)
{
    const struct profile *profile = brood->view->profile;
    struct view_row *row = find_row(brood, kind, key, context);
    tally_add(&row->cost, profile, member.origin, profile->self[member.origin]);
    vec_push(&row->members, member);
}

static void add_context(struct brood *brood, enum row_kind kind, uint32_t context)
{
    const struct profile *profile = brood->view->profile;
    struct row_key key = {.identity = kind == ROW_MODULE
                                          ? context_scope(profile->db, context)->module
                                          : profile_source(profile, context)};
    add_member(brood, kind, key, (struct view_member){context, context}, context);
}

static bool is_hidden(const struct profile *profile, uint32_t context)
{
    return profile->is_hidden && profile->is_hidden[context];
}

/* A ratio needs all of a row's contexts, also those that only its own metrics reached. */
static bool is_member(const struct profile *profile, uint32_t context)
{
    return profile->inclusive[context] || profile->ratios;
}

static void add_all_frames(struct brood *brood, enum row_kind kind)
{
    const struct profile *profile = brood->view->profile;
    for (uint32_t context = 0; context < profile->db->contexts.count; context++)
        if (profile->frame[context] == context && is_member(profile, context) &&
            (profile->self[context] || !context_is_plain_root(profile->db, context)))
            add_context(brood, kind, context);
}

static void expand_top_down(struct view *view, const struct view_row *row)
{
    const struct profile *profile = view->profile;
    const struct db_context *contexts = profile->db->contexts.at;
    bool is_root = row->kind == ROW_ROOT;
    size_t end = is_root ? profile->db->contexts.count : contexts[row->context].end;
    for (uint32_t child = is_root ? 0 : row->context + 1; child < end;
         child = is_hidden(profile, child) ? child + 1 : contexts[child].end)
        if (profile->inclusive[child] && !is_hidden(profile, child))
            vec_push(&view->rows, (struct view_row){.kind = ROW_CONTEXT,
                                                    .context = child,
                                                    .cost = {.inclusive = profile->inclusive[child],
                                                             .self = profile->self[child]}});
}

static void expand_callers(struct brood *brood, const struct view_row *row)
{
    const struct profile *profile = brood->view->profile;
    for (size_t i = 0; i < row->members.count; i++) {
        struct view_member member = row->members.at[i];
        uint32_t callee = member.shown;
        member.shown = profile_caller(profile, callee);
        if (member.shown == DATABASE_NONE)
            continue;
        const struct db_context *call = &profile->db->contexts.at[callee];
        struct row_key key = {profile_source(profile, member.shown), call->call_file,
                              call->call_line};
        add_member(brood, ROW_CALLER, key, member, callee);
    }
}

static int compare_ids(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void expand_bodies(struct brood *brood, const struct view_row *row)
{
    const struct profile *profile = brood->view->profile;
    const struct db_context *contexts = profile->db->contexts.at;
    VEC(uint32_t) parts = {0};
    for (size_t i = 0; i < row->members.count; i++) {
        uint32_t parent = row->members.at[i].origin;
        for (uint32_t child = parent + 1; child < contexts[parent].end; child = contexts[child].end)
            if (profile->frame[child] != child && is_member(profile, child) &&
                !is_hidden(profile, child))
                vec_push(&parts, child);
    }
    vec_sort(&parts, compare_ids); /* under recursion, members lie inside one another */
    for (size_t i = 0; i < parts.count; i++)
        add_context(brood, ROW_CONTEXT, parts.at[i]);
    vec_free(&parts);
}

static void make_children(struct view *view, const struct view_row *row)
{
    struct brood brood = {.view = view, .first_row = view->rows.count};
    if (view->kind == VIEW_TOP_DOWN)
        expand_top_down(view, row);
    else if (row->kind == ROW_ROOT)
        add_all_frames(&brood, view->kind == VIEW_FLAT ? ROW_MODULE : ROW_FUNCTION);
    else if (view->kind == VIEW_BOTTOM_UP)
        expand_callers(&brood, row);
    else if (row->kind != ROW_MODULE)
        expand_bodies(&brood, row);
    else
        for (size_t i = 0; i < row->members.count; i++)
            add_context(&brood, ROW_FUNCTION, row->members.at[i].origin);
    vec_free(&brood.keys);
    index_free(&brood.index);
}

static int compare_rows(const void *left, const void *right)
{
    const struct view_row *a = left, *b = right;
    if (a->weight != b->weight)
        return COMPARE(b->weight, a->weight);
    if (a->cost.inclusive != b->cost.inclusive)
        return COMPARE(b->cost.inclusive, a->cost.inclusive);
    return COMPARE(a->context, b->context);
}

const struct view_row *view_expand(struct view *view, uint32_t row)
{
    struct view_row parent = view->rows.at[row]; /* a copy, as the rows move */
    if (parent.expanded)
        return &view->rows.at[row];
    parent.expanded = true;
    parent.first_child = view->rows.count;
    make_children(view, &parent);
    vec_free(&parent.members);
    parent.child_count = view->rows.count - parent.first_child;

    struct view_row *children = view->rows.at + parent.first_child;
    for (size_t i = 0; i < parent.child_count; i++)
        children[i].weight =
            view->order == ORDER_SELF ? children[i].cost.self : children[i].cost.inclusive;
    qsort(children, parent.child_count, sizeof *children, compare_rows);
    while (parent.child_count && !children[parent.child_count - 1].cost.inclusive)
        parent.child_count--;
    view->rows.at[row] = parent;
    return &view->rows.at[row];
}

uint32_t view_hot_child(struct view *view, uint32_t parent)
{
    static const double least_share_of_parent = 0.2, least_share_of_total = 0.02;
    const struct profile *profile = view->profile;
    const struct view_row *row = view_expand(view, parent);
    for (uint32_t next = row->first_child; next < row->first_child + row->child_count; next++) {
        const struct view_row *child = &view->rows.at[next];
        if (context_is_waiting(profile, child->context))
            continue;
        bool is_hot = child->weight >= least_share_of_parent * row->weight &&
                      child->weight >= least_share_of_total * profile->total;
        return is_hot ? next : DATABASE_NONE;
    }
    return DATABASE_NONE;
}

context_path view_hot_path(const struct profile *profile)
{
    struct view view;
    view_init(&view, profile, VIEW_TOP_DOWN, ORDER_INCLUSIVE);
    context_path path = {0};
    for (uint32_t row = VIEW_ROOT; (row = view_hot_child(&view, row)) != DATABASE_NONE;)
        vec_push(&path, view.rows.at[row].context);
    view_free(&view);
    return path;
}
