/* SPDX-License-Identifier: BSD-3-Clause */
/* A comparison for people. The terminal and Markdown get the same sentences and tables. */
#include <math.h>

#include "hpcview/diff/diff.h"
#include "hpcview/label.h"
#include "hpcview/model/selection.h"

enum {
    MOST_ROWS = 10,
    MOST_UNSURE_ROWS = 3,
    NAME_WIDTH = 32,
    PLACE_WIDTH = 20,
    CALLERS_WIDTH = 52,
};

struct printer {
    struct page *page;
    const struct comparison *comparison;
    bool is_scaling;
};

static struct label amount(const struct printer *printer, double value)
{
    return label_amount(&printer->comparison->unit, fabs(value));
}

static struct label signed_amount(const struct printer *printer, double value)
{
    return label_format("%c%s", value < 0 ? '-' : '+', amount(printer, value).text);
}

/* Lost scaling is a share of the larger run, so that the losses and the efficiency make 100%. */
static double percent(const struct printer *printer, double value)
{
    return 100 * value /
           printer->comparison->costs.total.cost[printer->is_scaling ? SIDE_NEW : SIDE_OLD];
}

static void print_side(const struct printer *printer, enum side side)
{
    const struct side_summary *summary = &printer->comparison->sides[side];
    size_t runs = printer->comparison->request.runs[side].count;
    struct label size =
        isnan(summary->threads)
            ? label_format("an unknown number of threads")
            : label_format("%s, %s", label_count(summary->ranks, "rank", "ranks").text,
                           label_count(summary->threads, "working thread", "working threads").text);
    page_line(printer->page, "%s: %s%s (%s%s)", side == SIDE_OLD ? "Old" : "New",
              label_fit(printer->comparison->request.runs[side].at[0].name, 36).text,
              runs > 1 ? label_format(" and %zu more", runs - 1).text : "", size.text,
              summary->seconds
                  ? label_format(", %s elapsed", label_seconds(summary->seconds).text).text
                  : "");
}

static bool counts_waiting(const struct printer *printer)
{
    const struct profile *unit = &printer->comparison->unit;
    return printer->is_scaling && metric_is_named(unit->db, unit->metric, "cputime") &&
           !(unit->db->selection && unit->db->selection->is_by_time);
}

static void print_total(const struct printer *printer)
{
    static const char *const verdicts[] = {"is within the threshold", "is within the noise", "grew",
                                           "shrank"};
    const struct comparison *comparison = printer->comparison;
    const struct change *total = &comparison->costs.total;
    struct label metric = label_metric(&comparison->unit);
    struct label before = amount(printer, total->cost[SIDE_OLD]);
    struct label after = amount(printer, total->cost[SIDE_NEW]);
    if (!printer->is_scaling) {
        page_line(printer->page, "Total %s %s: from %s to %s, %+.1f%% (noise %.1f%%).", metric.text,
                  verdicts[total->verdict], before.text, after.text,
                  percent(printer, change_growth(total)), percent(printer, total->margin));
        return;
    }
    page_line(printer->page, "%s scaling efficiency %.0f%% (noise %.1f%%)",
              comparison->request.scaling == SCALING_STRONG ? "Strong" : "Weak",
              100 * comparison_efficiency(comparison), percent(printer, total->margin));
    page_line(printer->page, "The threads took %s of %s, where perfect scaling would take %s.",
              after.text, counts_waiting(printer) ? "work and waiting" : metric.text, before.text);
}

static struct label place_label(struct source_place place)
{
    if (!place.file)
        return (struct label){""};
    return label_file_line(place.file, place.line, PLACE_WIDTH);
}

/* As many of the innermost callers as fit. */
static struct label callers_label(const struct changes *changes, uint32_t path)
{
    name_list names = changes_path_names(changes, path);
    struct label callers = {""};
    for (size_t i = names.count; i > 1; i--) {
        struct label longer = label_format("%s%s %s", callers.text, i < names.count ? "," : "from",
                                           label_name(names.at[i - 2], NAME_WIDTH).text);
        if (label_width(longer.text) > CALLERS_WIDTH)
            break;
        callers = longer;
        if (!strcmp(names.at[i - 2], "main"))
            break;
    }
    vec_free(&names);
    return callers;
}

/* The terminal has no room for the callers' column, and gives them a row. */
static void print_heading(const struct printer *printer, const char *title, const char *hint)
{
    static const struct page_column columns[][8] = {
        {{"share", 0, 9},
         {"change", 0, 9},
         {"noise", 0, 9},
         {"old", 0, 9},
         {"new", 0, 9},
         {"function", 2, -NAME_WIDTH},
         {"line", 1, 0},
         {"called", 1, 0}},
        {{"share", 0, 9},
         {"excess", 0, 9},
         {"noise", 0, 9},
         {"perfect", 0, 9},
         {"new", 0, 9},
         {"function", 2, -NAME_WIDTH},
         {"line", 1, 0},
         {"called", 1, 0}},
    };
    page_heading(printer->page, title, hint);
    page_table(printer->page, columns[printer->is_scaling],
               COUNT_OF(columns[0]) - !printer->page->is_markdown);
}

static void print_row(const struct printer *printer, const struct changes *changes,
                      const struct function_change *row)
{
    double growth = change_growth(&row->change);
    struct source_place place =
        row->lines.count ? changes->match.line_places.at[row->lines.at[0].id] : row->place;
    const char *suffix = row->includes_callees ? " and callees" : "";
    struct label name = label_name(row->name, NAME_WIDTH - label_width(suffix));
    struct label callers =
        row->paths.count ? callers_label(changes, row->paths.at[0].id) : (struct label){""};
    page_row(printer->page, label_format("%+.1f%%", percent(printer, growth)).text,
             signed_amount(printer, growth).text, amount(printer, row->change.margin).text,
             amount(printer, row->change.cost[SIDE_OLD]).text,
             amount(printer, row->change.cost[SIDE_NEW]).text,
             label_format("%s%s", name.text, suffix).text, place_label(place).text, callers.text);
    if (*callers.text && !printer->page->is_markdown)
        page_row(printer->page, "", "", "", "", "", label_format("  %s", callers.text).text);
}

/* The largest first, whichever way they went. Returns how many have that verdict. */
static size_t print_table(const struct printer *printer, const struct changes *changes,
                          enum verdict verdict, const char *title, const char *hint)
{
    const struct function_change *rows = changes->functions.at;
    size_t count = 0, most = verdict == VERDICT_UNSURE ? MOST_UNSURE_ROWS : MOST_ROWS;
    for (size_t first = 0, end = changes->functions.count; first < end;) {
        bool takes_first =
            change_growth(&rows[first].change) >= -change_growth(&rows[end - 1].change);
        const struct function_change *row = &rows[takes_first ? first++ : --end];
        if (row->change.verdict != verdict)
            continue;
        if (!count)
            print_heading(printer, title, hint);
        if (count++ < most)
            print_row(printer, changes, row);
    }
    if (count > most)
        page_line(printer->page, "And %zu more, which --format json lists.", count - most);
    return count;
}

static void print_losses(const struct printer *printer)
{
    const struct comparison *comparison = printer->comparison;
    if (print_table(printer, &comparison->costs, VERDICT_GREW, "Where scaling is lost",
                    "as shares of the new run")) {
        print_table(printer, &comparison->causes, VERDICT_GREW, "What caused the waiting",
                    "the same seconds again, on the code waited for");
    } else {
        page_gap(printer->page);
        page_line(printer->page,
                  comparison->costs.total.verdict == VERDICT_GREW
                      ? "No one function stands out from the noise; longer runs may tell."
                      : "No scaling is lost, beyond the noise and the threshold.");
    }
    print_table(printer, &comparison->costs, VERDICT_SHRANK, "Better than perfect", NULL);
}

static void print_changes(const struct printer *printer)
{
    const struct changes *costs = &printer->comparison->costs;
    size_t called = print_table(printer, costs, VERDICT_GREW, "Grew", "as shares of the old total");
    called += print_table(printer, costs, VERDICT_SHRANK, "Shrank", "as shares of the old total");
    if (!called) {
        page_gap(printer->page);
        page_line(printer->page,
                  "No function changed by more than both the noise and %g%% of the old total.",
                  printer->comparison->request.threshold);
    }
    print_table(printer, costs, VERDICT_UNSURE, "Within the noise",
                "longer or more runs would tell");
}

static void print_notes(const struct printer *printer)
{
    const struct comparison *comparison = printer->comparison;
    const struct side_summary *before = &comparison->sides[SIDE_OLD];
    const struct side_summary *after = &comparison->sides[SIDE_NEW];
    size_t runs =
        comparison->request.runs[SIDE_OLD].count + comparison->request.runs[SIDE_NEW].count;
    page_gap(printer->page);
    if (runs == 2)
        page_line(printer->page,
                  "Noise is sampling error only; repeat --old and --new to learn how runs vary.");
    else
        page_line(printer->page, "Noise is sampling error, and how these %zu runs vary.", runs);
    for (int side = 0; side < SIDE_COUNT; side++)
        if (comparison->sides[side].incomplete)
            page_line(printer->page,
                      "Ranks of the %s side are missing or ended early, so its costs are low.",
                      side == SIDE_OLD ? "old" : "new");
    bool same_size = before->ranks == after->ranks && before->threads == after->threads;
    if (isnan(before->threads + after->threads))
        page_line(printer->page, "Costs are sums over threads, and the sides may differ in size.");
    else if (!printer->is_scaling && !same_size)
        page_line(printer->page,
                  "The sides differ in size, and costs are sums; see --scaling strong|weak.");
    if (printer->is_scaling && same_size)
        page_line(printer->page, "Both sides have the same size, so this shows no scaling.");
    if (printer->is_scaling && percent(printer, after->left_out) >= 1)
        page_line(printer->page,
                  "MPI_Init and MPI_Finalize are left out; they took %s in the new run.",
                  amount(printer, after->left_out).text);
    if (counts_waiting(printer) && fmax(before->queued, after->queued) >= 0.1)
        page_line(
            printer->page,
            "Threads queued for a CPU (old %.0f%% of their time, new %.0f%%). That is left out, "
            "but it adds waiting.",
            100 * before->queued, 100 * after->queued);
}

void diff_print_notes(struct page *page, const struct comparison *comparison)
{
    print_notes(&(struct printer){page, comparison, comparison->request.scaling != SCALING_NONE});
}

static void print_gate(const struct printer *printer)
{
    const struct comparison *comparison = printer->comparison;
    const struct changes *costs = &comparison->costs;
    double limit = comparison->request.fail_above;
    const char *whole = printer->is_scaling ? "the perfect total" : "the old total";
    if (limit < 0)
        return;
    const char *name = NULL;
    for (size_t i = costs->functions.count; i--;)
        if (comparison_rejects(comparison, &costs->functions.at[i].change))
            name = costs->functions.at[i].name;
    const struct function_change *first = costs->functions.count ? costs->functions.at : NULL;
    if (name)
        page_line(printer->page, "Failed: %s grew by more than %g%% of %s.",
                  label_name(name, NAME_WIDTH).text, limit, whole);
    else if (comparison_fails(comparison) && first && change_growth(&first->change) > 0)
        page_line(printer->page,
                  "Failed: the total grew by more than %g%%; the largest rise is in %s.", limit,
                  label_name(first->name, NAME_WIDTH).text);
    else if (comparison_fails(comparison))
        page_line(printer->page, "Failed: the total grew by more than %g%%.", limit);
    else
        page_line(printer->page, "Passed: nothing grew by more than both the noise and %g%% of %s.",
                  limit, whole);
}

void diff_print(FILE *out, const struct comparison *comparison, enum page_format format)
{
    if (format == PAGE_JSON) {
        jsonify_print(out, diff_json(comparison));
        return;
    }
    struct page page = page_on(out, format);
    struct printer printer = {&page, comparison, comparison->request.scaling != SCALING_NONE};
    print_side(&printer, SIDE_OLD);
    print_side(&printer, SIDE_NEW);
    if (comparison->unit.db->selection)
        page_line(&page, "%s", label_selection(comparison->unit.db).text);
    page_gap(&page);
    print_total(&printer);
    (printer.is_scaling ? print_losses : print_changes)(&printer);
    print_notes(&printer);
    print_gate(&printer);
}
