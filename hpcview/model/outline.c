/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/outline.h"

#include <math.h>
#include <strings.h>

#include "lib/base/files.h"

void outline_init(struct outline *out, const struct profile *profile, enum view_kind kind)
{
    *out = (struct outline){0};
    /* By total, the flat tree's hot path would always lead to main. */
    bool is_flat = kind == VIEW_FLAT;
    view_init(&out->view, profile, kind, is_flat ? ORDER_SELF : ORDER_INCLUSIVE);
    out->first_order.column = is_flat ? COLUMN_SELF : COLUMN_TOTAL;
    vec_push(&out->nodes,
             (struct outline_node){.parent = DATABASE_NONE, .order = out->first_order});
}

void outline_free(struct outline *outline)
{
    for (size_t i = 0; i < outline->nodes.count; i++)
        free(outline->nodes.at[i].ratios);
    vec_free(&outline->nodes);
    view_free(&outline->view);
}

uint32_t outline_frame(const struct outline *outline, uint32_t row)
{
    const struct view_row *at = &outline->view.rows.at[row];
    const struct profile *profile = outline->view.profile;
    return at->kind == ROW_CALLER ? profile_caller(profile, at->context)
                                  : profile->frame[at->context];
}

/* What tells a row from its siblings. */
static uint64_t identity(const struct outline *outline, uint32_t row)
{
    const struct profile *profile = outline->view.profile;
    const struct view_row *at = &outline->view.rows.at[row];
    const struct db_context *call = &profile->db->contexts.at[at->context];
    if (outline->view.kind == VIEW_TOP_DOWN)
        return at->context;
    if (at->kind == ROW_MODULE)
        return context_scope(profile->db, at->context)->module;
    if (at->kind != ROW_CALLER)
        return profile_source(profile, at->context);
    return hash_mix(hash_mix(1, profile_source(profile, outline_frame(outline, row))),
                    (uint64_t)call->call_file << 32 | call->call_line);
}

const double *outline_ratios(struct outline *outline, uint32_t row)
{
    const struct ratios *ratios = outline->view.profile->ratios;
    struct outline_node *node = &outline->nodes.at[row];
    if (ratios && !node->ratios && row != VIEW_ROOT) {
        bool is_top_down = outline->view.kind == VIEW_TOP_DOWN;
        struct ratio_values values = ratios_of_row(ratios, &outline->view.rows.at[row],
                                                   is_top_down ? ORDER_INCLUSIVE : ORDER_SELF);
        node->ratios = alloc_zeroed(ratios->list.count, sizeof *node->ratios);
        memcpy(node->ratios, values.at, ratios->list.count * sizeof *node->ratios);
    }
    return node->ratios;
}

uint32_t outline_child_count(struct outline *outline, uint32_t row)
{
    struct view *view = &outline->view;
    outline_ratios(outline, row); /* expanding forgets what they are computed from */
    const struct view_row *parent = view_expand(view, row);
    uint64_t seed = hash_mix(1, outline->nodes.at[row].key);
    for (uint32_t child = outline->nodes.count; child < view->rows.count; child++) {
        uint64_t hash = hash_mix(hash_mix(seed, identity(outline, child)), 1);
        vec_push(&outline->nodes, (struct outline_node){.key = hash >> (64 - OUTLINE_KEY_BITS),
                                                        .parent = row,
                                                        .sorted = child,
                                                        .order = outline->first_order});
    }
    bool says_nothing = parent->child_count == 1 && view_is_unknown_line(view, parent->first_child);
    return says_nothing ? 0 : parent->child_count;
}

struct sortable {
    const char *name;
    double number; /* ascending */
    uint32_t row;
    bool is_reversed;
};

static int compare_sortables(const void *left, const void *right)
{
    const struct sortable *a = left, *b = right;
    if (isnan(a->number) != isnan(b->number)) /* no value comes last either way */
        return isnan(a->number) ? 1 : -1;
    int order = (a->name ? strcasecmp(a->name, b->name) : 0) ?: COMPARE(a->number, b->number);
    return (a->is_reversed ? -order : order) ?: COMPARE(a->row, b->row);
}

static struct sortable sortable_of(struct outline *outline, uint32_t row,
                                   struct outline_order order)
{
    const struct database *db = outline->view.profile->db;
    const struct view_row *at = &outline->view.rows.at[row];
    struct sortable item = {.row = row, .is_reversed = order.is_reversed};
    if (order.column >= COLUMN_FIRST_RATIO) {
        item.number = -outline_ratios(outline, row)[order.column - COLUMN_FIRST_RATIO];
    } else if (order.column != COLUMN_NAME) {
        item.number = order.column == COLUMN_SELF ? -at->cost.self : -at->cost.inclusive;
    } else if (at->kind == ROW_MODULE) {
        item.name = path_base(database_text(db, context_scope(db, at->context)->module));
    } else { /* loops and lines have no name, and go by line */
        uint32_t named = at->kind == ROW_CALLER ? outline_frame(outline, row) : at->context;
        item.name = context_name(db, named);
        item.number = context_scope(db, named)->line;
    }
    return item;
}

static void sort_children(struct outline *outline, uint32_t row, struct outline_order order)
{
    struct outline_node *node = &outline->nodes.at[row];
    if (node->order.column == order.column && node->order.is_reversed == order.is_reversed)
        return;
    node->order = order;
    const struct view_row *parent = &outline->view.rows.at[row];
    struct sortable *items = alloc_zeroed(parent->child_count, sizeof *items);
    for (uint32_t i = 0; i < parent->child_count; i++)
        items[i] = sortable_of(outline, parent->first_child + i, order);
    qsort(items, parent->child_count, sizeof *items, compare_sortables);
    for (uint32_t i = 0; i < parent->child_count; i++)
        outline->nodes.at[parent->first_child + i].sorted = items[i].row;
    free(items);
}

outline_lines outline_list(struct outline *outline, const key_set *open, struct outline_order order)
{
    outline_lines lines = {0}, waiting = {0};
    vec_push(&waiting, (struct outline_line){.row = VIEW_ROOT});
    while (waiting.count) {
        struct outline_line line = waiting.at[--waiting.count];
        bool is_root = line.row == VIEW_ROOT;
        bool is_wanted =
            is_root || intern_find(open, &outline->nodes.at[line.row].key) != INTERN_ABSENT;
        uint32_t count = is_wanted ? outline_child_count(outline, line.row) : 0;
        line.is_open = count;
        if (!is_root)
            vec_push(&lines, line);
        if (count)
            sort_children(outline, line.row, order);
        for (uint32_t first = outline->view.rows.at[line.row].first_child; count--;)
            vec_push(&waiting, (struct outline_line){.row = outline->nodes.at[first + count].sorted,
                                                     .depth = is_root ? 0 : line.depth + 1});
    }
    vec_free(&waiting);
    return lines;
}

static uint32_t depth_in_frame(const struct profile *profile, uint32_t context)
{
    uint32_t depth = 0;
    for (; profile->frame[context] != context; depth++)
        context = profile->db->contexts.at[context].parent;
    return depth;
}

/* Whether the row lies on the way to the context. */
static bool leads_to(const struct outline *outline, uint32_t row, uint32_t context)
{
    const struct profile *profile = outline->view.profile;
    const struct database *db = profile->db;
    const struct view_row *at = &outline->view.rows.at[row];
    uint32_t frame = profile->frame[context];
    if (outline->view.kind == VIEW_TOP_DOWN)
        return at->context <= context && context < db->contexts.at[at->context].end;
    if (at->kind == ROW_MODULE)
        return context_scope(db, at->context)->module == context_scope(db, frame)->module;
    if (at->kind != ROW_CONTEXT)
        return at->kind == ROW_FUNCTION &&
               profile_source(profile, at->context) == profile_source(profile, frame);
    uint32_t level = depth_in_frame(profile, at->context), depth = depth_in_frame(profile, context);
    for (; depth > level; depth--)
        context = db->contexts.at[context].parent;
    return depth == level &&
           profile_source(profile, context) == profile_source(profile, at->context);
}

uint32_t outline_find(struct outline *outline, uint32_t context)
{
    for (uint32_t row = VIEW_ROOT;;) {
        uint32_t count = outline_child_count(outline, row);
        uint32_t child = outline->view.rows.at[row].first_child, end = child + count;
        while (child < end && !leads_to(outline, child, context))
            child++;
        if (child == end || view_is_unknown_line(&outline->view, child))
            return row;
        row = child;
    }
}

uint32_t outline_hot_path(struct outline *outline, uint32_t row)
{
    while (outline_child_count(outline, row)) {
        uint32_t next = view_hot_child(&outline->view, row);
        if (next == DATABASE_NONE || view_is_unknown_line(&outline->view, next))
            break;
        row = next;
    }
    return row;
}

void outline_open_path(const struct outline *outline, uint32_t row, key_set *open)
{
    for (; row != VIEW_ROOT && row != DATABASE_NONE; row = outline->nodes.at[row].parent)
        intern(open, outline->nodes.at[row].key);
}
