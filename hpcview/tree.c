/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/tree.h"

#include <inttypes.h>
#include <string.h>

#include "hpcview/label.h"
#include "hpcview/ratio_columns.h"
#include "hpcview/tree_walk.h"
#include "lib/base/text.h"

enum {
    NAME_WIDTH = 64,
    PLACE_WIDTH = 48,
    MAX_INDENT = 40, /* levels; deeper rows are numbered, or a deep stack would print gigabytes */
};

struct printer {
    const struct profile *profile;
    const struct tree_options *options;
    struct page page;
    struct ratio_table table;
    VEC(char) subject;
};

const char *const tree_view_names[] = {"top-down", "bottom-up", "flat", NULL};
const char *const tree_order_names[] = {"total", "self", NULL};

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
    const struct database *db = printer->profile->db;
    const char *name = context_name(db, frame);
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
    const struct database *db = printer->profile->db;
    add_name(printer, frame);
    if (!scope_is_unnamed(db, context_scope(db, frame)))
        add_place(printer, "  ", label_place(db, frame, PLACE_WIDTH));
}

static void add_context(struct printer *printer, uint32_t context)
{
    const struct database *db = printer->profile->db;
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
    const struct profile *profile = printer->profile;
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

static void print_row(struct printer *printer, const struct tree_entry *entry)
{
    const struct profile *profile = printer->profile;
    const struct view_row *row = entry->row;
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

static void print_hidden(struct printer *printer, const struct tree_walk *walk)
{
    const struct tree_options *options = printer->options;
    if (walk->too_small || walk->too_deep)
        page_gap(&printer->page);
    if (walk->too_small)
        page_line(&printer->page, "Hidden: %s with a %s cost under %g%% (--threshold 0 shows all).",
                  label_count(walk->too_small, "branch", "branches").text,
                  tree_order_names[options->order], options->threshold);
    if (walk->too_deep)
        page_line(&printer->page,
                  "Hidden: levels past %" PRIu32 ", under %s marked [+] (--depth 0 shows all).",
                  options->depth, label_count(walk->too_deep, "row", "rows").text);
}

static void print_titles(struct printer *printer)
{
    static const char *const meanings[] = {
        [VIEW_TOP_DOWN] = "each function, then what it runs",
        [VIEW_BOTTOM_UP] = "each function, then the callers that its cost came from",
        [VIEW_FLAT] = "modules, functions, loops and lines, whoever called them",
    };
    static const struct page_column costs[] = {
        {"", 0, 6}, {"total", 1, 8}, {"", 2, 6}, {"self", 1, 8}};
    const struct profile *profile = printer->profile;
    const struct tree_options *options = printer->options;
    if (profile->db->selection)
        page_line(&printer->page, "%s", label_selection(profile->db).text);
    page_line(&printer->page, "%s (%s), %s: %s", label_metric(profile).text,
              label_amount(profile, profile->total).text, tree_view_names[options->view],
              meanings[options->view]);
    page_gap(&printer->page);
    ratio_table_begin(&printer->table, &printer->page, costs, COUNT_OF(costs), profile->ratios,
                      !profile->ratios               ? ""
                      : options->order == ORDER_SELF ? "(of the self cost)"
                                                     : "(of the total cost)");
}

static void print_text(FILE *out, struct tree_walk *walk)
{
    struct printer printer = {walk->view.profile, walk->options,
                              .page = page_on(out, walk->options->format)};
    print_titles(&printer);
    for (struct tree_entry entry; !ferror(out) && tree_walk_next(walk, &entry);)
        print_row(&printer, &entry);
    print_hidden(&printer, walk);
    vec_free(&printer.subject);
}

void tree_print(FILE *out, const struct profile *profile, const struct tree_options *options)
{
    struct tree_walk walk;
    tree_walk_begin(&walk, profile, options);
    (options->format == PAGE_JSON ? tree_print_json : print_text)(out, &walk);
    tree_walk_free(&walk);
}
