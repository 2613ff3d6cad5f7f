/* SPDX-License-Identifier: BSD-3-Clause */
/* tree.c - the rows of a tree that are in sight. The page holds the state, and sends all of it:
 *   tree, sort, reversed, formulas, hide   which tree, with which columns
 *   open, zoom, row                        keys: of the open rows, the top one and the chosen one
 *   context, everywhere                    what to reveal and choose, if `row` is not in sight
 *   hot                                    to go on from the chosen row along the hot path
 *   first, count                           the rows to send */
#include <inttypes.h>

#include "hpcview/model/listing.h"
#include "hpcview/model/modules.h"
#include "hpcview/model/outline.h"
#include "hpcview/server/pieces.h"

enum {
    MAX_ROWS = 100000,
    MAX_ANCESTORS = 6,
};

struct tree {
    struct profile profile;
    struct ratios ratios;
    struct outline outline;
};

/* Where the user is in a tree. */
struct position {
    struct outline *outline;
    struct outline_order order;
    key_set open;
    outline_lines lines;
    uint32_t chosen; /* a row, or VIEW_ROOT for none */
};

static void tree_free(void *memo)
{
    struct tree *tree = memo;
    outline_free(&tree->outline);
    ratios_free(&tree->ratios);
    profile_free(&tree->profile);
    free(tree);
}

static int read_formulas(struct ratios *out, const struct database *db, const char *list,
                         struct error *err)
{
    VEC(const char *) formulas = {0};
    char *copy = alloc_text(list), *rest = copy;
    for (const char *formula; (formula = strsep(&rest, ";"));)
        if (*formula)
            vec_push(&formulas, formula);
    int rc = ratios_init(out, db, formulas.at, formulas.count, err);
    vec_free(&formulas);
    free(copy);
    return rc;
}

/* From a list such as "12.7.30". */
static key_set read_numbers(const char *list, int base)
{
    key_set numbers = {0};
    for (char *end; list && *list; list = end + (*end != '\0')) {
        uint64_t number = strtoull(list, &end, base);
        if (end > list)
            intern(&numbers, number);
    }
    return numbers;
}

static void hide_modules(struct tree *tree, const char *list)
{
    key_set numbers = read_numbers(list, 10);
    uint32_t *paths = alloc_zeroed(numbers.count, sizeof *paths);
    for (size_t i = 0; i < numbers.count; i++)
        paths[i] = (uint32_t)numbers.at[i];
    modules_hide(&tree->profile, paths, numbers.count);
    for (size_t i = 0; i < tree->profile.db->metrics.count; i++)
        if (tree->ratios.profiles[i].db)
            modules_hide(&tree->ratios.profiles[i], paths, numbers.count);
    free(paths);
    intern_free(&numbers);
}

static struct tree *tree_make(const struct profile *shown, enum view_kind kind,
                              const char *formulas, const char *hidden, struct error *err)
{
    struct tree *tree = alloc_zeroed(1, sizeof *tree);
    if (read_formulas(&tree->ratios, shown->db, formulas, err) < 0) {
        tree_free(tree);
        return NULL;
    }
    profile_init(&tree->profile, shown->db, shown->metric);
    tree->profile.ratios = tree->ratios.list.count ? &tree->ratios : NULL;
    if (*hidden)
        hide_modules(tree, hidden);
    outline_init(&tree->outline, &tree->profile, kind);
    return tree;
}

static struct tree *find_tree(const struct request *request, struct error *err)
{
    static const char *const kinds[] = {"top-down", "bottom-up", "flat", NULL};
    int kind = VIEW_TOP_DOWN;
    struct subject *subject = request_subject(request, err);
    if (!subject || request_choice(request, "tree", kinds, &kind, err) < 0)
        return NULL;
    const char *formulas = request_text(request, "formulas") ?: "";
    const char *hidden = request_text(request, "hide") ?: "";
    char *key = alloc_format("tree %d %s\n%s", kind, hidden, formulas);
    struct tree *tree = subject_recall(subject, key);
    if (!tree && (tree = tree_make(&subject->profile, kind, formulas, hidden, err)))
        subject_remember(subject, key, tree, tree_free);
    free(key);
    return tree;
}

/* Its place among the lines, or their count. */
static size_t line_with_key(const struct position *position, uint64_t key)
{
    size_t i = 0;
    while (i < position->lines.count &&
           position->outline->nodes.at[position->lines.at[i].row].key != key)
        i++;
    return i;
}

static size_t line_named(const struct position *position, const char *key)
{
    return key ? line_with_key(position, strtoull(key, NULL, 16)) : position->lines.count;
}

static void relist(struct position *position)
{
    vec_free(&position->lines);
    position->lines = outline_list(position->outline, &position->open, position->order);
}

/* A tree that nothing has been said about shows its hot path; bottom-up, its first function. */
static void choose_row(struct position *position, const struct request *request, uint32_t context)
{
    struct outline *outline = position->outline;
    relist(position);
    size_t line = line_named(position, request_text(request, "row"));
    bool is_in_sight = line < position->lines.count, goes_on = request_text(request, "hot");
    if (is_in_sight)
        position->chosen = position->lines.at[line].row;
    else if (context != DATABASE_NONE)
        position->chosen = outline_find(outline, context);
    if (position->chosen == VIEW_ROOT && outline->view.kind == VIEW_BOTTOM_UP &&
        position->lines.count)
        position->chosen = position->lines.at[0].row;
    if (position->chosen == VIEW_ROOT || goes_on)
        position->chosen = outline_hot_path(outline, position->chosen);
    if (!is_in_sight || goes_on) {
        outline_open_path(outline, position->chosen, &position->open);
        relist(position);
    }
}

static json_t *key_json(const struct outline *outline, uint32_t row)
{
    return json_sprintf("%" PRIx64, outline->nodes.at[row].key);
}

static const char *kind_of(const struct database *db, const struct view_row *row)
{
    if (row->kind == ROW_CONTEXT)
        return scope_kind_name(context_scope(db, row->context));
    return row->kind == ROW_MODULE ? "module" : row->kind == ROW_CALLER ? "caller" : "function";
}

static json_t *row_json(struct outline *outline, struct outline_line line)
{
    const struct profile *profile = outline->view.profile;
    const struct database *db = profile->db;
    bool has_children = outline_child_count(outline, line.row);
    const struct view_row *row = &outline->view.rows.at[line.row];
    const struct db_scope *frame = context_scope(db, outline_frame(outline, line.row));
    struct label place = row->kind == ROW_CALLER
                             ? label_call_site(db, row->context, LABEL_MAX_WIDTH)
                             : label_place(db, row->context, LABEL_MAX_WIDTH);
    const char *name = database_text(db, row->kind == ROW_MODULE ? frame->module : frame->name);
    json_t *ratios = json_array();
    for (size_t i = 0; profile->ratios && i < profile->ratios->list.count; i++)
        json_array_append_new(ratios, jsonify_number(outline_ratios(outline, line.row)[i]));
    return json_pack("{so so ss so so ss sI si sb sb so so so}", "key", key_json(outline, line.row),
                     "parent", key_json(outline, outline->nodes.at[line.row].parent), "kind",
                     kind_of(db, row), "name", jsonify_text(name), "label", label_json(name),
                     "place", row->kind == ROW_MODULE ? "" : place.text, "context",
                     (json_int_t)row->context, "depth", (int)line.depth, "isOpen", line.is_open,
                     "hasChildren", has_children, "total", jsonify_number(row->cost.inclusive),
                     "self", jsonify_number(row->cost.self), "ratios", ratios);
}

static json_t *keys_json(const key_set *keys)
{
    json_t *list = json_array();
    for (size_t i = 0; i < keys->count; i++)
        json_array_append_new(list, json_sprintf("%" PRIx64, keys->at[i]));
    return list;
}

static json_t *columns_json(const struct ratios *ratios)
{
    json_t *list = json_array();
    for (size_t i = 0; i < ratios->list.count; i++)
        json_array_append_new(list, jsonify_text(ratios->list.at[i].name));
    return list;
}

/* Keeps only the line and those below it. Returns the nearest rows above it, and itself. */
static json_t *zoom_to(struct position *position, size_t top)
{
    json_t *path = json_array();
    outline_lines *lines = &position->lines;
    if (top == lines->count)
        return path;
    uint32_t row = lines->at[top].row;
    for (int i = 0; i < MAX_ANCESTORS && row != VIEW_ROOT;
         i++, row = position->outline->nodes.at[row].parent)
        json_array_insert_new(path, 0,
                              row_json(position->outline, (struct outline_line){.row = row}));
    uint32_t depth = lines->at[top].depth;
    size_t kept = 0;
    for (size_t i = top; i < lines->count && (i == top || lines->at[i].depth > depth); i++) {
        lines->at[kept] = lines->at[i];
        lines->at[kept++].depth -= depth;
    }
    lines->count = kept;
    return path;
}

static json_t *window_json(struct position *position, uint32_t first, uint32_t count)
{
    struct outline *outline = position->outline;
    const outline_lines *lines = &position->lines;
    size_t chosen = line_with_key(position, outline->nodes.at[position->chosen].key);
    bool has_chosen = chosen < lines->count;
    json_t *rows = json_array();
    for (size_t i = first; i < lines->count && i - first < count; i++)
        json_array_append_new(rows, row_json(outline, lines->at[i]));
    return json_pack("{sI sI so so so}", "count", (json_int_t)lines->count, "first",
                     (json_int_t)first, "rows", rows, "chosenIndex",
                     reply_index(has_chosen ? chosen : DATABASE_NONE), "chosen",
                     has_chosen ? row_json(outline, lines->at[chosen]) : json_null());
}

int endpoint_tree(struct request *request, struct error *err)
{
    struct tree *tree = find_tree(request, err);
    if (!tree)
        return -1;
    struct position position = {
        &tree->outline,
        .order = {tree->outline.view.kind == VIEW_TOP_DOWN ? COLUMN_TOTAL : COLUMN_SELF,
                  request_text(request, "reversed")}};
    uint32_t context = DATABASE_NONE, first = 0, count = MAX_ROWS;
    size_t columns = COLUMN_FIRST_RATIO + tree->ratios.list.count;
    if (request_index(request, "sort", columns, &position.order.column, err) < 0 ||
        request_index(request, "context", tree->profile.db->contexts.count, &context, err) < 0 ||
        request_index(request, "first", DATABASE_NONE, &first, err) < 0 ||
        request_index(request, "count", MAX_ROWS + 1, &count, err) < 0)
        return -1;
    if (context != DATABASE_NONE && request_text(request, "everywhere") &&
        !request_text(request, "row"))
        context = listing_heaviest(&tree->profile, context);
    position.open = read_numbers(request_text(request, "open"), 16);
    choose_row(&position, request, context);
    json_t *path = zoom_to(&position, line_named(&position, request_text(request, "zoom")));
    json_t *json = window_json(&position, first, count);
    json_object_update_new(
        json, json_pack("{so so so so si}", "total", jsonify_number(tree->profile.total), "columns",
                        columns_json(&tree->ratios), "open", keys_json(&position.open), "zoomPath",
                        path, "sort", (int)position.order.column));
    intern_free(&position.open);
    vec_free(&position.lines);
    return reply_json(request, json);
}
