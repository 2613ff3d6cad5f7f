/* SPDX-License-Identifier: BSD-3-Clause */
/* intervals.c - the report's costs by named interval, and the calls that did not pair up. */
#include "hpcview/model/intervals.h"

#include <inttypes.h>

#include "hpcview/label.h"
#include "hpcview/model/selection.h"
#include "hpcview/report/report.h"

enum {
    MAX_ROWS = 6,
    NAME_WIDTH = 44
};

static void print_total(const struct report *report, const struct interval_total *total,
                        bool has_costs)
{
    const struct profile *profile = report->profile;
    fprintf(report->out, "  %6s %8s  ",
            has_costs ? label_percent(total->cost, profile->total).text : "",
            has_costs ? label_amount(profile, total->cost).text : "");
    label_print_padded(report->out,
                       label_fit(database_text(report->db, total->name), NAME_WIDTH).text,
                       NAME_WIDTH + 2);
    if (!total->count) { /* they are the main thread's, which is not selected */
        fputc('\n', report->out);
        return;
    }
    fputs(label_count((double)total->count, "time", "times").text, report->out);
    if (total->ended)
        fprintf(report->out, ", %s%s",
                label_seconds((double)total->ended_ns / 1e9 / (double)total->ended).text,
                total->ended > 1 ? " on average" : "");
    if (total->ended < total->count)
        fprintf(report->out, ", %" PRIu64 " left open", total->count - total->ended);
    fputc('\n', report->out);
}

static void print_totals(const struct report *report, const interval_totals *totals)
{
    fprintf(report->out,
            "\nNamed intervals (--interval NAME shows one alone)\n  %6s %8s  %-*s  %s\n", "total",
            profile_seconds_per_unit(report->profile) ? "time" : "count", NAME_WIDTH, "interval",
            "elapsed");
    for (size_t i = 0; i < totals->count && i < MAX_ROWS; i++)
        print_total(report, &totals->at[i], totals->at[0].cost > 0);
    if (totals->count > MAX_ROWS)
        fprintf(report->out, "  (%s; see interval_cost in hpcview query)\n",
                label_count((double)(totals->count - MAX_ROWS), "more name", "more names").text);
}

static void print_faults(const struct report *report, bool has_table)
{
    static const struct {
        const char *name, *singular, *plural, *meaning;
    } faults[] = {
        {"intervals_open", "interval was", "intervals were",
         "never ended; costs count up to the thread's end"},
        {"intervals_unmatched", "call", "calls",
         "of plumbline_end had no interval to end in that thread"},
        {"intervals_impossible", "call", "calls",
         "of plumbline_interval had times out of order, or not from plumbline_now"},
    };
    const char *lead = has_table ? "  " : "\n";
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        double count = health_sum(report->db, faults[i].name);
        if (!count)
            continue;
        fprintf(report->out, "%sWarning: %s %s.\n", lead,
                label_count(count, faults[i].singular, faults[i].plural).text, faults[i].meaning);
        lead = has_table ? "  " : "";
    }
}

void report_intervals(const struct report *report)
{
    const struct selection *selection = report->db->selection;
    interval_totals totals = {0};
    struct error err;
    bool is_wanted =
        database_record_count(report->db, TIMELINE_SLICES) && !(selection && selection->interval);
    if (is_wanted && interval_find_totals(&totals, report->db, report->profile->metric, &err) < 0) {
        fprintf(report->out, "\nWarning: no named intervals: %s\n",
                label_fit(err.text, LABEL_MAX_WIDTH).text);
        totals.count = 0;
    }
    if (totals.count)
        print_totals(report, &totals);
    print_faults(report, totals.count);
    vec_free(&totals);
}
