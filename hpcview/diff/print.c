/* SPDX-License-Identifier: BSD-3-Clause */
/* A comparison for people. The terminal and Markdown get the same sentences and tables. */
#include <math.h>
#include <stdarg.h>

#include "hpcview/diff/diff.h"
#include "hpcview/label.h"
#include "hpcview/model/selection.h"
#include "hpcview/model/workers.h"

enum {
    MOST_ROWS = 10,
    MOST_UNSURE_ROWS = 3,
    NAME_WIDTH = 32,
    PLACE_WIDTH = 20,
    CALLERS_WIDTH = 52,
    NUMBER_COLUMNS = 5,
};

struct page {
    FILE *out;
    const struct comparison *comparison;
    bool is_markdown, is_scaling;
};

/* Markdown's text is escaped as a whole, as names may stand anywhere in it. */
static void put(const struct page *page, const char *text)
{
    for (; *text; text++) {
        if (page->is_markdown && strchr("\\`*_[]<>|&~$#@!", *text))
            fputc('\\', page->out);
        fputc(*text, page->out);
    }
}

PRINTF_LIKE(2) static void sentence(const struct page *page, const char *format, ...)
{
    char text[4 * sizeof(struct label)];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    put(page, text);
    fputs(page->is_markdown ? "\n\n" : "\n", page->out);
}

static void gap(const struct page *page)
{
    if (!page->is_markdown)
        fputc('\n', page->out);
}

static struct label amount(const struct page *page, double value)
{
    return label_amount(&page->comparison->unit, fabs(value));
}

static struct label signed_amount(const struct page *page, double value)
{
    return label_format("%c%s", value < 0 ? '-' : '+', amount(page, value).text);
}

/* Lost scaling is a share of the larger run, so that the losses and the efficiency make 100%. */
static double percent(const struct page *page, double value)
{
    return 100 * value / page->comparison->costs.total.cost[page->is_scaling ? SIDE_NEW : SIDE_OLD];
}

static void print_side(const struct page *page, enum side side)
{
    const struct side_summary *summary = &page->comparison->sides[side];
    size_t runs = page->comparison->request.runs[side].count;
    sentence(page, "%s: %s%s (%s, %s, %s elapsed)", side == SIDE_OLD ? "Old" : "New",
             label_fit(page->comparison->request.runs[side].at[0].name, 36).text,
             runs > 1 ? label_format(" and %zu more", runs - 1).text : "",
             label_count(summary->ranks, "rank", "ranks").text,
             label_count(summary->threads, "working thread", "working threads").text,
             label_seconds(summary->seconds).text);
}

static bool counts_waiting(const struct page *page)
{
    const struct profile *unit = &page->comparison->unit;
    return page->is_scaling && metric_is_named(unit->db, unit->metric, "cputime") &&
           !(unit->db->selection && unit->db->selection->is_by_time);
}

static void print_total(const struct page *page)
{
    static const char *const verdicts[] = {"is within the threshold", "is within the noise", "grew",
                                           "shrank"};
    const struct comparison *comparison = page->comparison;
    const struct change *total = &comparison->costs.total;
    struct label metric = label_metric(&comparison->unit);
    struct label before = amount(page, total->cost[SIDE_OLD]);
    struct label after = amount(page, total->cost[SIDE_NEW]);
    if (!page->is_scaling) {
        sentence(page, "Total %s %s: from %s to %s, %+.1f%% (noise %.1f%%).", metric.text,
                 verdicts[total->verdict], before.text, after.text,
                 percent(page, change_growth(total)), percent(page, total->margin));
        return;
    }
    sentence(page, "%s scaling efficiency %.0f%% (noise %.1f%%)",
             comparison->request.scaling == SCALING_STRONG ? "Strong" : "Weak",
             100 * comparison_efficiency(comparison), percent(page, total->margin));
    sentence(page, "The threads took %s of %s, where perfect scaling would take %s.", after.text,
             counts_waiting(page) ? "work and waiting" : metric.text, before.text);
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

static void print_cells(const struct page *page, const struct label numbers[NUMBER_COLUMNS],
                        const char *name, const char *place, const char *callers)
{
    for (int i = 0; i < NUMBER_COLUMNS; i++)
        fprintf(page->out, page->is_markdown ? "| %s " : "%9s", numbers[i].text);
    if (page->is_markdown) {
        const char *texts[] = {name, place, callers};
        for (size_t i = 0; i < COUNT_OF(texts); i++) {
            fputs(i ? " | " : "| ", page->out);
            put(page, texts[i]);
        }
        fputs(" |\n", page->out);
        return;
    }
    fputs("  ", page->out);
    label_print_padded(page->out, name, *place ? NAME_WIDTH + 1 : 0);
    fprintf(page->out, "%s\n", place);
    if (*callers)
        fprintf(page->out, "%*s%s\n", 9 * NUMBER_COLUMNS + 4, "", callers);
}

static void print_heading(const struct page *page, const char *title)
{
    const struct label titles[][NUMBER_COLUMNS] = {
        {{"share"}, {"change"}, {"noise"}, {"old"}, {"new"}},
        {{"share"}, {"excess"}, {"noise"}, {"perfect"}, {"new"}},
    };
    gap(page);
    sentence(page, "%s", title);
    print_cells(page, titles[page->is_scaling], "function", "line",
                page->is_markdown ? "called" : "");
    if (page->is_markdown)
        fputs("|--:|--:|--:|--:|--:|---|---|---|\n", page->out);
}

static void print_row(const struct page *page, const struct changes *changes,
                      const struct function_change *row)
{
    double growth = change_growth(&row->change);
    const struct label numbers[NUMBER_COLUMNS] = {
        label_format("%+.1f%%", percent(page, growth)), signed_amount(page, growth),
        amount(page, row->change.margin), amount(page, row->change.cost[SIDE_OLD]),
        amount(page, row->change.cost[SIDE_NEW])};
    struct source_place place =
        row->lines.count ? changes->match.line_places.at[row->lines.at[0].id] : row->place;
    const char *suffix = row->includes_callees ? " and callees" : "";
    struct label name = label_name(row->name, NAME_WIDTH - label_width(suffix));
    print_cells(page, numbers, label_format("%s%s", name.text, suffix).text,
                place_label(place).text,
                row->paths.count ? callers_label(changes, row->paths.at[0].id).text : "");
}

/* The largest first, whichever way they went. Returns how many have that verdict. */
static size_t print_table(const struct page *page, const struct changes *changes,
                          enum verdict verdict, const char *title)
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
            print_heading(page, title);
        if (count++ < most)
            print_row(page, changes, row);
    }
    if (count && page->is_markdown)
        fputc('\n', page->out);
    if (count > most)
        sentence(page, "And %zu more, which --format json lists.", count - most);
    return count;
}

static void print_losses(const struct page *page)
{
    const struct comparison *comparison = page->comparison;
    if (print_table(page, &comparison->costs, VERDICT_GREW,
                    "Where scaling is lost (as shares of the new run)")) {
        print_table(page, &comparison->causes, VERDICT_GREW,
                    "What caused the waiting (the same seconds again, on the code waited for)");
    } else {
        gap(page);
        sentence(page, comparison->costs.total.verdict == VERDICT_GREW
                           ? "No one function stands out from the noise; longer runs may tell."
                           : "No scaling is lost, beyond the noise and the threshold.");
    }
    print_table(page, &comparison->costs, VERDICT_SHRANK, "Better than perfect");
}

static void print_changes(const struct page *page)
{
    const struct changes *costs = &page->comparison->costs;
    size_t called = print_table(page, costs, VERDICT_GREW, "Grew (as shares of the old total)");
    called += print_table(page, costs, VERDICT_SHRANK, "Shrank (as shares of the old total)");
    if (!called) {
        gap(page);
        sentence(page, "No function changed by more than both the noise and %g%% of the old total.",
                 page->comparison->request.threshold);
    }
    print_table(page, costs, VERDICT_UNSURE, "Within the noise (longer or more runs would tell)");
}

static void print_notes(const struct page *page)
{
    const struct comparison *comparison = page->comparison;
    const struct side_summary *before = &comparison->sides[SIDE_OLD];
    const struct side_summary *after = &comparison->sides[SIDE_NEW];
    size_t runs =
        comparison->request.runs[SIDE_OLD].count + comparison->request.runs[SIDE_NEW].count;
    gap(page);
    if (runs == 2)
        sentence(page,
                 "Noise is sampling error only; repeat --old and --new to learn how runs vary.");
    else
        sentence(page, "Noise is sampling error, and how these %zu runs vary.", runs);
    for (int side = 0; side < SIDE_COUNT; side++)
        if (comparison->sides[side].incomplete)
            sentence(page, "Ranks of the %s side are missing or ended early, so its costs are low.",
                     side == SIDE_OLD ? "old" : "new");
    bool same_size = before->ranks == after->ranks && before->threads == after->threads;
    if (!page->is_scaling && !same_size)
        sentence(page, "The sides differ in size, and costs are sums; see --scaling strong|weak.");
    if (page->is_scaling && same_size)
        sentence(page, "Both sides have the same size, so this shows no scaling.");
    if (page->is_scaling && percent(page, after->left_out) >= 1)
        sentence(page, "MPI_Init and MPI_Finalize are left out; they took %s in the new run.",
                 amount(page, after->left_out).text);
    if (counts_waiting(page) && fmax(before->queued, after->queued) >= 0.1)
        sentence(
            page,
            "Threads queued for a CPU (old %.0f%% of their time, new %.0f%%). That is left out, "
            "but it adds waiting.",
            100 * before->queued, 100 * after->queued);
}

static void print_gate(const struct page *page)
{
    const struct comparison *comparison = page->comparison;
    const struct changes *costs = &comparison->costs;
    double limit = comparison->request.fail_above;
    const char *whole = page->is_scaling ? "the perfect total" : "the old total";
    if (limit < 0)
        return;
    const char *name = NULL;
    for (size_t i = costs->functions.count; i--;)
        if (comparison_rejects(comparison, &costs->functions.at[i].change))
            name = costs->functions.at[i].name;
    const struct function_change *first = costs->functions.count ? costs->functions.at : NULL;
    if (name)
        sentence(page, "Failed: %s grew by more than %g%% of %s.",
                 label_name(name, NAME_WIDTH).text, limit, whole);
    else if (comparison_fails(comparison) && first && change_growth(&first->change) > 0)
        sentence(page, "Failed: the total grew by more than %g%%; the largest rise is in %s.",
                 limit, label_name(first->name, NAME_WIDTH).text);
    else if (comparison_fails(comparison))
        sentence(page, "Failed: the total grew by more than %g%%.", limit);
    else
        sentence(page, "Passed: nothing grew by more than both the noise and %g%% of %s.", limit,
                 whole);
}

void diff_print(FILE *out, const struct comparison *comparison, enum diff_format format)
{
    if (format == DIFF_JSON) {
        diff_print_json(out, comparison);
        return;
    }
    struct page page = {out, comparison, format == DIFF_MARKDOWN,
                        comparison->request.scaling != SCALING_NONE};
    print_side(&page, SIDE_OLD);
    print_side(&page, SIDE_NEW);
    if (comparison->unit.db->selection)
        sentence(&page, "Selection: %s",
                 label_fit(comparison->unit.db->selection->description, 88).text);
    gap(&page);
    print_total(&page);
    (page.is_scaling ? print_losses : print_changes)(&page);
    print_notes(&page);
    print_gate(&page);
}
