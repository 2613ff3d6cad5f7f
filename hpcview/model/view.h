/* SPDX-License-Identifier: BSD-3-Clause */
/* view.h - the top-down, bottom-up and flat trees of a profile.
 * A row's children are worked out when first asked for, as a whole bottom-up tree is quadratic in
 * the depth of the stacks. Rows with no cost are left out, and recursion is counted once.
 *
 *   top-down   one row for each context
 *   bottom-up  functions, then their callers by call site, with the part of the function's cost
 *              that came that way
 *   flat       modules, their functions, and the loops and lines of those */
#pragma once

#include "hpcview/model/profile.h"

enum view_kind {
    VIEW_TOP_DOWN,
    VIEW_BOTTOM_UP,
    VIEW_FLAT,
};

enum view_order {
    ORDER_INCLUSIVE,
    ORDER_SELF,
};

enum row_kind {
    ROW_ROOT,
    ROW_CONTEXT,  /* `context` alone, or in the flat view a loop or line wherever it occurs */
    ROW_MODULE,   /* the module of `context` */
    ROW_FUNCTION, /* the function of `context`, wherever it occurs */
    ROW_CALLER,   /* the call that made the frame `context` */
};

/* A context whose cost a row holds, and the one that the row stands for on its behalf. The two
 * differ only among callers. */
struct view_member {
    uint32_t origin, shown;
};

typedef VEC(struct view_member) view_members;

struct view_row {
    enum row_kind kind;
    uint32_t context;
    struct tally cost;
    double weight; /* the cost that orders it among its siblings */
    bool expanded;
    uint32_t first_child, child_count;
    view_members members; /* in ascending order of origin; freed on expansion */
};

#define VIEW_ROOT 0

struct view {
    const struct profile *profile;
    enum view_kind kind;
    enum view_order order;
    VEC(struct view_row) rows;
};

void view_init(struct view *out, const struct profile *profile, enum view_kind kind,
               enum view_order order);
void view_free(struct view *view);

/* Makes the row's children, the heaviest first. The result is valid until the next call. */
const struct view_row *view_expand(struct view *view, uint32_t row);

static inline bool view_is_unknown_line(const struct view *view, uint32_t row)
{
    const struct db_scope *scope = context_scope(view->profile->db, view->rows.at[row].context);
    return scope->kind == CONTEXT_LINE && !scope->line;
}

/* The heaviest child that is not waiting in OpenMP; DATABASE_NONE if the cost has scattered. */
uint32_t view_hot_child(struct view *view, uint32_t row);

typedef VEC(uint32_t) context_path;

/* The contexts from a root along the heaviest child, until the cost has scattered. */
context_path view_hot_path(const struct profile *profile);
