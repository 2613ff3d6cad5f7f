/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/tree.h"

#include <inttypes.h>
#include <string.h>

#include "hpcview/label.h"
#include "hpcview/ratio_columns.h"
#include "lib/base/files.h"
#include "lib/base/text.h"

enum {
    NAME_WIDTH = 64,
    PLACE_WIDTH = 48,
    MAX_INDENT = 40, /* levels; deeper rows are numbered, or a deep stack would print gigabytes */
};

/* The rows [next, end) of one level are still to be printed. */
struct level {
    uint32_t next, end;
    size_t parent; /* its place among the rows shown */
};

struct printer {
    FILE *out;
    struct page page;
    struct ratio_table table;
    VEC(char) subject;
    const struct tree_options *options;
    struct view view;
    VEC(struct level) levels;
    size_t shown, too_small, too_deep;
};

struct tree_options tree_defaults(enum view_kind view)
{
    return (struct tree_options){
        .view = view,
        .order = view == VIEW_TOP_DOWN ? ORDER_INCLUSIVE : ORDER_SELF,
        .depth = view == VIEW_BOTTOM_UP ? 5 : MAX_INDENT,
        .threshold = 1,
    };
}

static void add_text(struct printer *printer, const char *text)
{
    size_t length = strlen(text);
    vec_reserve(&printer->subject, printer->subject.count + length + 1);
    memcpy(printer->subject.at + printer->subject.count, text, length + 1);
    printer->subject.count += length;
}

static void add_name(struct printer *printer, uint32_t frame)
{
    const struct database *db = printer->view.profile->db;
    const char *name = database_text(db, context_scope(db, frame)->name);
    if (printer->options->full_names) {
        char *safe = text_printable(name);
        add_text(printer, safe);
        free(safe);
    } else {
        add_text(printer, label_name(name, NAME_WIDTH).text);
    }
}

static void add_place(struct printer *printer, const char *lead, struct label place)
{
    if (!*place.text)
        return;
    add_text(printer, lead);
    add_text(printer, place.text);
}

/* The name of unnamed code holds its place already. */
static void add_function(struct printer *printer, uint32_t frame)
{
    const struct database *db = printer->view.profile->db;
    add_name(printer, frame);
    if (!scope_is_unnamed(db, context_scope(db, frame)))
        add_place(printer, "  ", label_place(db, frame, PLACE_WIDTH));
}

static void add_context(struct printer *printer, uint32_t context)
{
    const struct database *db = printer->view.profile->db;
    const struct db_scope *scope = context_scope(db, context);
    if (context_is_frame(db, context)) {
        add_function(printer, context);
        add_place(printer, scope->kind == CONTEXT_INLINE ? ", inlined at " : ", called at ",
                  label_call_site(db, context, PLACE_WIDTH));
        return;
    }
    add_text(printer, scope->kind == CONTEXT_LOOP ? "loop at"
                      : scope->line               ? "line"
                                                  : "code with no line in");
    add_place(printer, " ", label_place(db, context, PLACE_WIDTH));
}

static void add_subject(struct printer *printer, const struct view_row *row)
{
    const struct profile *profile = printer->view.profile;
    const struct database *db = profile->db;
    const struct db_scope *scope = context_scope(db, row->context);
    switch (row->kind) {
    case ROW_MODULE:
        add_text(printer, scope->module
                              ? label_fit(database_text(db, scope->module), NAME_WIDTH).text
                              : "<no module>");
        break;
    case ROW_FUNCTION:
        add_function(printer, row->context);
        break;
    case ROW_CALLER:
        add_text(printer, scope->kind == CONTEXT_INLINE ? "inlined in " : "from ");
        add_name(printer, profile_caller(profile, row->context));
        add_place(printer, " at ", label_call_site(db, row->context, PLACE_WIDTH));
        break;
    default:
        add_context(printer, row->context);
    }
}

/* A row on its way out. */
struct entry {
    uint32_t row;
    size_t depth, parent;
    struct ratio_values ratios;
    bool is_cut; /* the depth limit hides its children */
};

static void print_row(struct printer *printer, const struct entry *entry)
{
    const struct profile *profile = printer->view.profile;
    const struct view_row *row = &printer->view.rows.at[entry->row];
    const struct label costs[] = {label_percent(row->cost.inclusive, profile->total),
                                  label_amount(profile, row->cost.inclusive),
                                  label_percent(row->cost.self, profile->total),
                                  label_amount(profile, row->cost.self)};
    printer->subject.count = 0;
    for (size_t level = 0; level < entry->depth && level < MAX_INDENT; level++)
        add_text(printer, "  ");
    if (entry->depth >= MAX_INDENT)
        add_text(printer, label_format("[%zu] ", entry->depth + 1).text);
    add_subject(printer, row);
    add_text(printer, entry->is_cut ? " [+]" : "");
    ratio_table_row(&printer->table, costs, &entry->ratios, printer->subject.at);
}

static json_t *subject_json(const struct profile *profile, const struct view_row *row)
{
    const struct database *db = profile->db;
    const struct db_context *call = &db->contexts.at[row->context];
    bool has_call = row->kind == ROW_CONTEXT || row->kind == ROW_CALLER;
    json_t *subject = jsonify_code(
        db, row->kind == ROW_CALLER ? profile_caller(profile, row->context) : row->context);
    json_object_set_new(subject, "call_file", jsonify_string(db, has_call ? call->call_file : 0));
    json_object_set_new(subject, "call_line",
                        has_call && call->call_line ? json_integer(call->call_line) : json_null());
    if (row->kind == ROW_MODULE)
        json_object_update_new(subject, json_pack("{ss sO sn sn sn}", "kind", "module", "name",
                                                  json_object_get(subject, "module"), "address",
                                                  "file", "line"));
    return subject;
}

/* Rows are flat and written one by one: few readers can follow JSON as deep as a stack. */
static void print_json_row(const struct printer *printer, const struct entry *entry)
{
    const struct profile *profile = printer->view.profile;
    const struct view_row *row = &printer->view.rows.at[entry->row];
    json_t *fields = json_pack("{sI so sI}", "id", (json_int_t)printer->shown, "parent",
                               entry->depth ? json_integer((json_int_t)entry->parent) : json_null(),
                               "depth", (json_int_t)entry->depth);
    json_object_update_new(fields, subject_json(profile, row));
    jsonify_set(fields, "total", row->cost.inclusive);
    jsonify_set(fields, "self", row->cost.self);
    json_object_set_new(fields, "derived", ratio_json(profile->ratios, &entry->ratios));
    json_object_set_new(fields, "cut", json_boolean(entry->is_cut));
    fputs(printer->shown ? ",\n" : "\n", printer->out);
    json_dumpf(fields, printer->out, JSONIFY_DIGITS);
    json_decref(fields);
}

/* Opens a level for the children worth showing. Returns false if the depth limit hides them. */
static bool descend(struct printer *printer, uint32_t parent)
{
    const struct view_row *row = view_expand(&printer->view, parent);
    double least = printer->options->threshold / 100 * printer->view.profile->total;
    struct level level = {row->first_child, row->first_child, printer->shown};
    uint32_t end = row->first_child + row->child_count;
    while (level.end < end && printer->view.rows.at[level.end].weight >= least)
        level.end++;
    printer->too_small += end - level.end;
    /* A lone child that says only "no line is known" adds nothing to its parent. */
    if (level.next == level.end ||
        (level.next + 1 == level.end && view_is_unknown_line(&printer->view, level.next)))
        return true;
    if (printer->options->depth && printer->levels.count == printer->options->depth) {
        printer->too_deep++;
        return false;
    }
    vec_push(&printer->levels, level);
    return true;
}

static void print_hidden(struct printer *printer)
{
    const struct tree_options *options = printer->options;
    if (printer->too_small || printer->too_deep)
        page_gap(&printer->page);
    if (printer->too_small)
        page_line(&printer->page, "Hidden: %s with a %s cost under %g%% (--threshold 0 shows all).",
                  label_count(printer->too_small, "branch", "branches").text,
                  options->order == ORDER_SELF ? "self" : "total", options->threshold);
    if (printer->too_deep)
        page_line(&printer->page,
                  "Hidden: levels past %" PRIu32 ", under %s marked [+] (--depth 0 shows all).",
                  options->depth, label_count(printer->too_deep, "row", "rows").text);
}

static const struct {
    const char *name, *meaning;
} views[] = {
    [VIEW_TOP_DOWN] = {"top-down", "each function, then what it runs"},
    [VIEW_BOTTOM_UP] = {"bottom-up", "each function, then the callers that its cost came from"},
    [VIEW_FLAT] = {"flat", "modules, functions, loops and lines, whoever called them"},
};

static void print_titles(struct printer *printer)
{
    static const struct page_column costs[] = {
        {"", 0, 6}, {"total", 1, 8}, {"", 2, 6}, {"self", 1, 8}};
    const struct profile *profile = printer->view.profile;
    const struct tree_options *options = printer->options;
    if (profile->db->selection)
        page_line(&printer->page, "%s", label_selection(profile->db).text);
    page_line(&printer->page, "%s (%s), %s: %s", label_metric(profile).text,
              label_amount(profile, profile->total).text, views[options->view].name,
              views[options->view].meaning);
    page_gap(&printer->page);
    ratio_table_begin(&printer->table, &printer->page, costs, COUNT_OF(costs), profile->ratios,
                      !profile->ratios               ? ""
                      : options->order == ORDER_SELF ? "(of the self cost)"
                                                     : "(of the total cost)");
}

static void print_rows(struct printer *printer)
{
    const struct ratios *ratios = printer->view.profile->ratios;
    descend(printer, VIEW_ROOT);
    while (printer->levels.count && !ferror(printer->out)) {
        struct level *level = &printer->levels.at[printer->levels.count - 1];
        if (level->next == level->end) {
            printer->levels.count--;
            continue;
        }
        struct entry entry = {level->next++, printer->levels.count - 1, .parent = level->parent};
        if (ratios)
            entry.ratios =
                ratios_of_row(ratios, &printer->view.rows.at[entry.row], printer->options->order);
        entry.is_cut = !descend(printer, entry.row);
        if (printer->options->format == PAGE_JSON)
            print_json_row(printer, &entry);
        else
            print_row(printer, &entry);
        printer->shown++;
    }
}

static void print_json(struct printer *printer)
{
    const struct tree_options *options = printer->options;
    json_t *header = jsonify_header(printer->view.profile);
    jsonify_set(header, "total", printer->view.profile->total);
    json_object_set_new(header, "view", json_string(views[options->view].name));
    json_object_set_new(header, "sort",
                        json_string(options->order == ORDER_SELF ? "self" : "total"));
    jsonify_set(header, "threshold", options->threshold);
    jsonify_set(header, "depth", options->depth);
    fputc('{', printer->out);
    json_dumpf(header, printer->out, JSON_EMBED | JSONIFY_DIGITS);
    json_decref(header);
    fputs(", \"rows\": [", printer->out);
    print_rows(printer);
    fprintf(printer->out, "\n], \"hidden\": {\"small\": %zu, \"deep\": %zu}}\n", printer->too_small,
            printer->too_deep);
}

void tree_print(FILE *out, const struct profile *profile, const struct tree_options *options)
{
    struct printer printer = {out, page_on(out, options->format), .options = options};
    view_init(&printer.view, profile, options->view, options->order);
    if (options->format == PAGE_JSON) {
        print_json(&printer);
    } else {
        print_titles(&printer);
        print_rows(&printer);
        print_hidden(&printer);
    }
    vec_free(&printer.subject);
    vec_free(&printer.levels);
    view_free(&printer.view);
}
