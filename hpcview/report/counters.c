/* SPDX-License-Identifier: BSD-3-Clause */
/* counters.c - the report's derived metrics, and its account of how each counter fared. */
#include "hpcview/report/report.h"

#include "hpcview/label.h"
#include "hpcview/ratio_columns.h"
#include "lib/database/tables.h"

enum {
    MAX_FUNCTIONS = 6,
    MAX_LOOPS = 4,
    LEAD_WIDTH = 10,
    MIN_SUBJECT_WIDTH = 30,
    MAX_SUBJECT_WIDTH = 70,
};

static const double least_share = 0.005, least_running_share = 0.99;

static struct label describe_spot(const struct report *report, uint32_t context, int width)
{
    const struct database *db = report->db;
    const char *name = database_text(db, context_scope(db, report->profile->frame[context])->name);
    if (context_is_frame(db, context))
        return label_name(name, width);
    struct label lead = label_format("loop at %s in ", label_place(db, context, width / 2).text);
    return label_format("%s%s", lead.text, label_name(name, width - label_width(lead.text)).text);
}

static void print_spots(const struct report *report, hot_spots (*find)(const struct profile *),
                        size_t limit, int width)
{
    const struct profile *profile = report->profile;
    hot_spots spots = find(profile);
    size_t count = 0;
    while (count < spots.count && count < limit &&
           spots.at[count].cost.self >= least_share * profile->total)
        count++;
    struct ratio_values values[MAX_FUNCTIONS + MAX_LOOPS];
    ratios_of_spots(values, profile->ratios, find, spots.at, count);
    for (size_t i = 0; i < count; i++) {
        if (!context_scope(report->db, spots.at[i].context)->module) /* a placeholder */
            continue;
        fprintf(report->out, "  %6s  ", label_percent(spots.at[i].cost.self, profile->total).text);
        ratio_print_values(report->out, profile->ratios, &values[i]);
        fprintf(report->out, "%s\n", describe_spot(report, spots.at[i].context, width).text);
    }
    vec_free(&spots);
}

void report_ratios(const struct report *report)
{
    const struct ratios *ratios = report->profile->ratios;
    if (!ratios)
        return;
    fprintf(report->out, "\nDerived metrics (of self cost; - where samples are too few)\n  %6s  ",
            "self");
    int width = REPORT_WIDTH - LEAD_WIDTH - ratio_print_titles(report->out, ratios);
    width = width < MIN_SUBJECT_WIDTH   ? MIN_SUBJECT_WIDTH
            : width > MAX_SUBJECT_WIDTH ? MAX_SUBJECT_WIDTH
                                        : width;
    fprintf(report->out, "of\n  %6s  ", "100%");
    struct ratio_values whole = ratios_of_run(ratios);
    ratio_print_values(report->out, ratios, &whole);
    fputs("the whole run\n", report->out);
    print_spots(report, profile_functions, MAX_FUNCTIONS, width);
    print_spots(report, profile_loops, MAX_LOOPS, width);
}

/* A counter's rows of the table `event`, summed over processes. */
struct fate {
    const char *mode; /* NULL if the metric is no counter */
    double sums[EVENT_COLUMN_COUNT];
    double total;
};

static struct fate fate_of(const struct database *db, uint32_t metric)
{
    struct fate fate = {0};
    struct table_rows rows = database_table(db, TABLE_EVENT);
    for (size_t row = 0; row < rows.count; row++) {
        int64_t mode = table_cell(rows, row, EVENT_MODE).integer;
        if (table_cell(rows, row, EVENT_METRIC).integer != metric || mode == CELL_NULL)
            continue;
        fate.mode = database_text(db, (uint32_t)mode);
        for (size_t column = EVENT_ENABLED_NS; column < EVENT_COLUMN_COUNT; column++)
            fate.sums[column] += (double)table_cell(rows, row, column).integer;
    }
    for (size_t root = 0; root < db->contexts.count; root = db->contexts.at[root].end)
        fate.total += db->inclusive.at[metric * db->contexts.count + root];
    return fate;
}

static bool is_partial(const struct fate *fate)
{
    return fate->sums[EVENT_RUNNING_NS] < least_running_share * fate->sums[EVENT_ENABLED_NS];
}

static void print_count(FILE *out, const char *lead, const struct fate *fate, uint64_t samples)
{
    fprintf(out, fate->total < 1e6 ? "%s: %.0f in %s mode, %s" : "%s: %.3g in %s mode, %s", lead,
            fate->total, label_fit(fate->mode, 16).text,
            label_count((double)samples, "sample", "samples").text);
    if (is_partial(fate))
        fprintf(out,
                fate->sums[EVENT_MISSES_CORES] > 0
                    ? "; too low, as its cores had only %s of the time"
                    : "; multiplexed, so scaled up from %s",
                label_percent(fate->sums[EVENT_RUNNING_NS], fate->sums[EVENT_ENABLED_NS]).text);
    fputs(".\n", out);
}

static const char *why_never_fired(const struct fate *fate)
{
    if (fate->total > 0)
        return "it stayed below its period, so choose a shorter one";
    if (fate->sums[EVENT_RUNNING_NS] > 0 || !is_partial(fate))
        return "it did not occur, or this CPU does not count it";
    return fate->sums[EVENT_MISSES_CORES] > 0 ? "no thread ran on the kind of core that has it"
                                              : "it got no counter; measure fewer events at once";
}

static void print_losses(FILE *out, const char *lead, const struct fate *fate)
{
    const double *sums = fate->sums;
    if (sums[EVENT_LOST] > 0)
        fprintf(out, "%s lost %s; the total still holds them.\n", lead,
                label_count(sums[EVENT_LOST], "sample", "samples").text);
    if (sums[EVENT_THROTTLES] > 0)
        fprintf(out, "%s was throttled %s, so it is too low; sample less often.\n", lead,
                label_count(sums[EVENT_THROTTLES], "time", "times").text);
    if (sums[EVENT_THREADS_REFUSED] > 0)
        fprintf(out, "%s is too low: %s had no counter; raise ulimit -l and -n.\n", lead,
                label_count(sums[EVENT_THREADS_REFUSED], "thread", "threads").text);
}

void report_counters(const struct report *report)
{
    const struct database *db = report->db;
    bool is_whole_report = report->profile;
    for (uint32_t metric = 0; metric < db->metrics.count; metric++) {
        struct fate fate = fate_of(db, metric);
        if (!fate.mode)
            continue;
        const struct db_metric *about = &db->metrics.at[metric];
        struct label lead = label_format("%s%s", is_whole_report ? "  " : "Warning: ",
                                         label_fit(database_text(db, about->name), 28).text);
        if (fate.total > 0 && (is_whole_report || is_partial(&fate)))
            print_count(report->out, lead.text, &fate, about->samples);
        if (!about->samples && fate.sums[EVENT_ENABLED_NS] > 0)
            fprintf(report->out, "%s never fired: %s.\n", lead.text, why_never_fired(&fate));
        print_losses(report->out, lead.text, &fate);
    }
}
