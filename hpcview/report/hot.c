/* SPDX-License-Identifier: BSD-3-Clause */
/* hot.c - the report's hot functions, hot loops and hot path. */
#include "hpcview/report/report.h"

#include <inttypes.h>

#include "hpcview/label.h"
#include "hpcview/model/openmp.h"
#include "hpcview/model/view.h"
#include "lib/database/tables.h"

enum {
    MAX_FUNCTIONS = 8,
    MAX_LOOPS = 4,
    MAX_STEPS = 8,
    NAME_WIDTH = 44,
    PLACE_WIDTH = 28
};

static const double least_share = 0.005, least_mpi_share = 0.02;

static struct label function_label(const struct database *db, uint32_t frame, const char *note,
                                   int width)
{
    const char *name = context_name(db, frame);
    /* The address and module of unnamed code have a column of their own. */
    if (scope_is_unnamed(db, context_scope(db, frame)))
        name = UNKNOWN_PROCEDURE;
    return label_format("%s%s", label_name(name, width - label_width(note)).text, note);
}

/* Of the loop's copy with the most samples. Returns it in words, which are empty if unknown. */
static struct label find_mix(const struct report *report, const struct hot_spot *loop, json_t *json)
{
    enum {
        CONTEXT,
        INSTRUCTIONS,
        VECTOR,
        SCALAR,
        MEMORY,
        SAMPLES
    };
    struct table_rows rows = database_table(report->db, TABLE_LOOP_MIX);
    const union db_cell *best = NULL;
    for (size_t i = 0; i < rows.count && rows.width > SAMPLES; i++) {
        const union db_cell *row = rows.cells + i * rows.width;
        if (row[CONTEXT].integer != CELL_NULL &&
            profile_source(report->profile, (uint32_t)row[CONTEXT].integer) == loop->source &&
            (!best || row[SAMPLES].integer > best[SAMPLES].integer))
            best = row;
    }
    json_object_set_new(json, "instructions",
                        best ? json_pack("{sI sI sI sI}", "all",
                                         (json_int_t)best[INSTRUCTIONS].integer, "vector",
                                         (json_int_t)best[VECTOR].integer, "scalar",
                                         (json_int_t)best[SCALAR].integer, "memory",
                                         (json_int_t)best[MEMORY].integer)
                             : json_null());
    if (!best)
        return (struct label){""};
    return label_format(
        "  %s: %" PRId64 " vector, %" PRId64 " scalar, %" PRId64 " memory%s",
        label_count((double)best[INSTRUCTIONS].integer, "instruction", "instructions").text,
        best[VECTOR].integer, best[SCALAR].integer, best[MEMORY].integer,
        best[SCALAR].integer && !best[VECTOR].integer ? "; not vectorised" : "");
}

static json_t *spot_json(const struct database *db, const struct hot_spot *spot)
{
    json_t *json = jsonify_code(db, spot->context);
    if (context_is_frame(db, spot->context))
        json_object_set_new(json, "kind",
                            json_string(spot->always_inlined ? "inline" : "function"));
    jsonify_set(json, "self", spot->cost.self);
    jsonify_set(json, "total", spot->cost.inclusive);
    return json;
}

static void print_spot(const struct report *report, const struct hot_spot *spot)
{
    const struct profile *profile = report->profile;
    page_row(report->page, label_percent(spot->cost.self, profile->total).text,
             label_amount(profile, spot->cost.self).text,
             label_percent(spot->cost.inclusive, profile->total).text,
             function_label(report->db, profile->frame[spot->context],
                            spot->always_inlined ? " (inlined)" : "", NAME_WIDTH)
                 .text,
             label_place(report->db, spot->context, PLACE_WIDTH).text);
}

/* The JSON has no screen to fit, so it goes on past the limit. The rest is what the table leaves
 * of `all`. */
static void print_spots(const struct report *report, const hot_spots *spots, bool are_loops,
                        double all)
{
    const struct profile *profile = report->profile;
    const struct page_column columns[] = {
        {"self", 2, 6},  {profile_seconds_per_unit(profile) ? "time" : "count", 1, 8},
        {"total", 1, 6}, {are_loops ? "loop in" : "function", 2, -NAME_WIDTH},
        {"where", 2, 0},
    };
    page_table(report->page, columns, COUNT_OF(columns));
    double rest = all;
    for (size_t i = 0; i < spots->count; i++) {
        const struct hot_spot *spot = &spots->at[i];
        bool is_notable = !i || spot->cost.self >= least_share * profile->total;
        /* Where the cost is thinly spread, small functions are the hottest that there are. */
        if (!is_notable && !(i < MAX_FUNCTIONS && spot->cost.self && rest > profile->total / 2))
            break;
        struct label mix = {""};
        if (is_notable) {
            json_t *json = report_append(report, are_loops ? "loops" : "functions",
                                         spot_json(report->db, spot));
            mix = are_loops ? find_mix(report, spot, json) : mix;
        }
        if (i >= (are_loops ? MAX_LOOPS : MAX_FUNCTIONS))
            continue;
        print_spot(report, spot);
        if (*mix.text)
            page_row(report->page, "", "", "", mix.text);
        rest -= spot->cost.self;
    }
    if (!are_loops && rest >= 0.0005 * profile->total)
        page_row(report->page, label_percent(rest, profile->total).text,
                 label_amount(profile, rest).text, "", "all others");
}

/* MPI's inner functions mean nothing to a user, so this says which calls they add up to. */
static void print_mpi_share(const struct report *report)
{
    double total = report->profile->total, sum = 0;
    hot_spots calls = profile_mpi_calls(report->profile);
    if (calls.count) {
        json_t *list = json_array();
        for (size_t i = 0; i < calls.count; i++) {
            sum += calls.at[i].cost.self;
            json_array_append_new(list, spot_json(report->db, &calls.at[i]));
        }
        report_set(report, "mpi",
                   json_pack("{so so}", "total", jsonify_number(sum), "calls", list));
    }
    if (calls.count && sum >= least_mpi_share * total)
        page_item(report->page, "%s is inside MPI, communicating or waiting; the most in %s (%s).",
                  label_percent(sum, total).text,
                  function_label(report->db, calls.at[0].context, "", 28).text,
                  label_percent(calls.at[0].cost.self, total).text);
    vec_free(&calls);
}

void report_functions(const struct report *report)
{
    const struct profile *profile = report->profile;
    if (!report->functions.count)
        return;
    page_heading(report->page, "Hot functions",
                 "self: in its own code; total: with all that it calls");
    double waiting = openmp_waiting_cost(profile);
    report_set(report, "openmp_waiting", jsonify_number(waiting));
    print_spots(report, &report->functions, false, profile->total - waiting);
    if (waiting >= 0.0005 * profile->total)
        page_item(report->page, "%s is not work, but OpenMP's threads spinning or waiting.",
                  label_percent(waiting, profile->total).text);
    print_mpi_share(report);
}

void report_loops(const struct report *report)
{
    hot_spots loops = profile_loops(report->profile);
    if (loops.count && loops.at[0].cost.self >= least_share * report->profile->total) {
        page_heading(report->page, "Hot loops",
                     "self: in its own body; total: with inner loops and calls");
        print_spots(report, &loops, true, 0);
    }
    vec_free(&loops);
}

struct step {
    uint32_t context;
    uint32_t repeats; /* of a function that calls itself */
};

typedef VEC(struct step) step_list;

/* The frames of the hot path as far as a call into MPI, or else with the innermost loop and the
 * line in the last of them. */
static step_list choose_steps(const struct profile *profile)
{
    const struct database *db = profile->db;
    context_path path = view_hot_path(profile);
    step_list steps = {0};
    uint32_t loop = DATABASE_NONE, line = DATABASE_NONE;
    for (size_t i = 0; i < path.count; i++) {
        uint32_t context = path.at[i];
        const struct db_scope *scope = context_scope(db, context);
        if (scope_is_kernel(db, scope)) /* the call that entered it is what a user can change */
            break;
        if (scope->kind == CONTEXT_LOOP) {
            loop = context;
        } else if (scope->kind == CONTEXT_LINE) {
            line = scope->line ? context : DATABASE_NONE;
        } else if (!context_is_plain_root(db, context)) {
            loop = DATABASE_NONE;
            if (steps.count && profile_source(profile, steps.at[steps.count - 1].context) ==
                                   profile_source(profile, context))
                steps.at[steps.count - 1].repeats++;
            else
                vec_push(&steps, (struct step){context, 1});
            if (scope_is_mpi(db, scope))
                break;
        }
    }
    if (loop != DATABASE_NONE)
        vec_push(&steps, (struct step){loop, 1});
    if (line != DATABASE_NONE)
        vec_push(&steps, (struct step){line, 1});
    vec_free(&path);
    return steps;
}

enum {
    STEP_WIDTH = NAME_WIDTH + 16
}; /* lines the places up with those of the tables above */

static void print_step(const struct report *report, struct step step, int indent)
{
    const struct profile *profile = report->profile;
    uint32_t kind = context_scope(report->db, step.context)->kind;
    struct label name = label_format(kind == CONTEXT_LOOP ? "loop" : "line");
    if (context_is_frame(report->db, step.context)) {
        struct label note = step.repeats > 1
                                ? label_format(" (%u deep)", step.repeats)
                                : label_format("%s", kind == CONTEXT_INLINE ? " (inlined)" : "");
        name = function_label(report->db, step.context, note.text, STEP_WIDTH - indent);
    }
    page_row(report->page, label_percent(profile->inclusive[step.context], profile->total).text,
             label_format("%*s%s", indent, "", name.text).text,
             label_place(report->db, step.context, PLACE_WIDTH).text);
}

static void print_steps(const struct report *report, const step_list *steps)
{
    enum {
        OUTER_STEPS = 2
    };
    static const struct page_column columns[] = {
        {"total", 2, 6}, {"code", 2, -STEP_WIDTH}, {"where", 2, 0}};
    page_heading(report->page, "Hot path", "the costliest chain of calls, from the outside in");
    page_plain_table(report->page, columns, COUNT_OF(columns));
    for (size_t i = 0, indent = 0; i < steps->count; i++, indent++) {
        if (i == OUTER_STEPS && steps->count > MAX_STEPS) {
            size_t skipped = steps->count - MAX_STEPS + 1;
            page_row(report->page, "",
                     label_format("%*s(%s)", (int)indent, "",
                                  label_count((double)skipped, "more call", "more calls").text)
                         .text);
            i += skipped;
            indent++;
        }
        print_step(report, steps->at[i], (int)indent);
    }
}

void report_hot_path(const struct report *report)
{
    step_list steps = choose_steps(report->profile);
    for (size_t i = 0; i < steps.count; i++) {
        json_t *json =
            report_append(report, "hot_path", jsonify_code(report->db, steps.at[i].context));
        jsonify_set(json, "total", report->profile->inclusive[steps.at[i].context]);
        jsonify_set(json, "repeats", steps.at[i].repeats);
    }
    if (steps.count)
        print_steps(report, &steps);
    vec_free(&steps);
}
