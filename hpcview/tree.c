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
};

struct printer {
    FILE *out;
    const struct tree_options *options;
    struct view view;
    VEC(struct level) levels;
    size_t too_small, too_deep;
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

static void print_name(const struct printer *printer, uint32_t frame)
{
    const struct database *db = printer->view.profile->db;
    const char *name = database_text(db, context_scope(db, frame)->name);
    if (printer->options->full_names) {
        char *safe = text_printable(name);
        fputs(safe, printer->out);
        free(safe);
    } else {
        fputs(label_name(name, NAME_WIDTH).text, printer->out);
    }
}

static void print_place(FILE *out, const char *lead, struct label place)
{
    if (*place.text)
        fprintf(out, "%s%s", lead, place.text);
}

/* The name of unnamed code holds its place already. */
static void print_function(const struct printer *printer, uint32_t frame)
{
    const struct database *db = printer->view.profile->db;
    print_name(printer, frame);
    if (!scope_is_unnamed(db, context_scope(db, frame)))
        print_place(printer->out, "  ", label_place(db, frame, PLACE_WIDTH));
}

static void print_context(const struct printer *printer, uint32_t context)
{
    const struct database *db = printer->view.profile->db;
    const struct db_scope *scope = context_scope(db, context);
    struct label place = label_place(db, context, PLACE_WIDTH);
    if (scope->kind == CONTEXT_LOOP) {
        fprintf(printer->out, "loop at %s", place.text);
    } else if (scope->kind == CONTEXT_LINE) {
        fprintf(printer->out, "%s %s", scope->line ? "line" : "code with no line in", place.text);
    } else {
        print_function(printer, context);
        print_place(printer->out, scope->kind == CONTEXT_INLINE ? ", inlined at " : ", called at ",
                    label_call_site(db, context, PLACE_WIDTH));
    }
}

static void print_subject(const struct printer *printer, const struct view_row *row)
{
    const struct profile *profile = printer->view.profile;
    const struct database *db = profile->db;
    const struct db_scope *scope = context_scope(db, row->context);
    switch (row->kind) {
    case ROW_MODULE:
        fputs(scope->module ? label_fit(database_text(db, scope->module), NAME_WIDTH).text
                            : "<no module>",
              printer->out);
        break;
    case ROW_FUNCTION:
        print_function(printer, row->context);
        break;
    case ROW_CALLER:
        fputs(scope->kind == CONTEXT_INLINE ? "inlined in " : "from ", printer->out);
        print_name(printer, profile_caller(profile, row->context));
        print_place(printer->out, " at ", label_call_site(db, row->context, PLACE_WIDTH));
        break;
    default:
        print_context(printer, row->context);
    }
}

static void print_row(const struct printer *printer, const struct view_row *row)
{
    const struct profile *profile = printer->view.profile;
    size_t level = printer->levels.count - 1;
    fprintf(printer->out, "%6s %8s  %6s %8s  ",
            label_percent(row->cost.inclusive, profile->total).text,
            label_amount(profile, row->cost.inclusive).text,
            label_percent(row->cost.self, profile->total).text,
            label_amount(profile, row->cost.self).text);
    if (profile->ratios) {
        struct ratio_values values = ratios_of_row(profile->ratios, row, printer->options->order);
        ratio_print_values(printer->out, profile->ratios, &values);
    }
    fprintf(printer->out, "%*s", 2 * (int)(level < MAX_INDENT ? level : MAX_INDENT), "");
    if (level >= MAX_INDENT)
        fprintf(printer->out, "[%zu] ", level + 1);
    print_subject(printer, row);
}

static bool is_unknown_line(const struct view *view, uint32_t row)
{
    const struct db_scope *scope = context_scope(view->profile->db, view->rows.at[row].context);
    return scope->kind == CONTEXT_LINE && !scope->line;
}

/* Opens a level for the children worth showing. Returns false if the depth limit hides them. */
static bool descend(struct printer *printer, uint32_t parent)
{
    const struct view_row *row = view_expand(&printer->view, parent);
    double least = printer->options->threshold / 100 * printer->view.profile->total;
    struct level level = {row->first_child, row->first_child};
    uint32_t end = row->first_child + row->child_count;
    while (level.end < end && printer->view.rows.at[level.end].weight >= least)
        level.end++;
    printer->too_small += end - level.end;
    /* A lone child that says only "no line is known" adds nothing to its parent. */
    if (level.next == level.end ||
        (level.next + 1 == level.end && is_unknown_line(&printer->view, level.next)))
        return true;
    if (printer->options->depth && printer->levels.count == printer->options->depth) {
        printer->too_deep++;
        return false;
    }
    vec_push(&printer->levels, level);
    return true;
}

static void print_hidden(const struct printer *printer)
{
    const struct tree_options *options = printer->options;
    if (printer->too_small || printer->too_deep)
        fputc('\n', printer->out);
    if (printer->too_small)
        fprintf(printer->out, "Hidden: %s with a %s cost under %g%% (--threshold 0 shows all).\n",
                label_count(printer->too_small, "branch", "branches").text,
                options->order == ORDER_SELF ? "self" : "total", options->threshold);
    if (printer->too_deep)
        fprintf(printer->out,
                "Hidden: levels past %" PRIu32 ", under %s marked [+] (--depth 0 shows all).\n",
                options->depth, label_count(printer->too_deep, "row", "rows").text);
}

void tree_print(FILE *out, const struct profile *profile, const struct tree_options *options)
{
    static const char *const titles[] = {
        [VIEW_TOP_DOWN] = "top-down: each function, then what it runs",
        [VIEW_BOTTOM_UP] = "bottom-up: each function, then the callers that its cost came from",
        [VIEW_FLAT] = "flat: modules, functions, loops and lines, whoever called them",
    };
    struct printer printer = {.out = out, .options = options};
    view_init(&printer.view, profile, options->view, options->order);
    label_print_selection(out, profile->db);
    fprintf(out, "%s (%s), %s\n\n%15s  %15s", label_metric(profile).text,
            label_amount(profile, profile->total).text, titles[options->view], "total", "self");
    if (profile->ratios) {
        fputs("  ", out);
        ratio_print_titles(out, profile->ratios);
        fprintf(out, "(of the %s cost)", options->order == ORDER_SELF ? "self" : "total");
    }
    fputc('\n', out);
    descend(&printer, VIEW_ROOT);
    while (printer.levels.count && !ferror(out)) {
        struct level *level = &printer.levels.at[printer.levels.count - 1];
        if (level->next == level->end) {
            printer.levels.count--;
            continue;
        }
        uint32_t row = level->next++;
        print_row(&printer, &printer.view.rows.at[row]);
        fputs(descend(&printer, row) ? "\n" : " [+]\n", out);
    }
    print_hidden(&printer);
    vec_free(&printer.levels);
    view_free(&printer.view);
}
