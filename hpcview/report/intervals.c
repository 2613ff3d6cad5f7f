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

static struct label describe_elapsed(const struct interval_total *total)
{
    if (!total->count) /* they are the main thread's, which is not selected */
        return (struct label){""};
    struct label text = label_count((double)total->count, "time", "times");
    if (total->ended)
        text =
            label_format("%s, %s%s", text.text,
                         label_seconds((double)total->ended_ns / 1e9 / (double)total->ended).text,
                         total->ended > 1 ? " on average" : "");
    if (total->ended < total->count)
        text = label_format("%s, %" PRIu64 " left open", text.text, total->count - total->ended);
    return text;
}

static void record_total(const struct report *report, const struct interval_total *total)
{
    json_t *json = report_append(
        report, "intervals", json_pack("{so}", "name", jsonify_string(report->db, total->name)));
    jsonify_set(json, "total", total->cost);
    jsonify_set(json, "count", (double)total->count);
    jsonify_set(json, "open", (double)(total->count - total->ended));
    jsonify_set(json, "elapsed", (double)total->ended_ns / 1e9);
}

static void print_totals(const struct report *report, const interval_totals *totals)
{
    const struct profile *profile = report->profile;
    const struct page_column columns[] = {
        {"total", 2, 6},
        {profile_seconds_per_unit(profile) ? "time" : "count", 1, 8},
        {"interval", 2, -NAME_WIDTH},
        {"elapsed", 2, 0},
    };
    page_heading(report->page, "Named intervals", "--interval NAME shows one alone");
    page_table(report->page, columns, COUNT_OF(columns));
    bool has_costs = totals->at[0].cost > 0;
    for (size_t i = 0; i < totals->count; i++) {
        const struct interval_total *total = &totals->at[i];
        record_total(report, total);
        if (i < MAX_ROWS)
            page_row(report->page, has_costs ? label_percent(total->cost, profile->total).text : "",
                     has_costs ? label_amount(profile, total->cost).text : "",
                     label_fit(database_text(report->db, total->name), NAME_WIDTH).text,
                     describe_elapsed(total).text);
    }
    if (totals->count > MAX_ROWS)
        page_item(report->page, "(%s; see interval_cost in hpcview query)",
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
    bool needs_gap = !has_table;
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        double count = health_sum(&report->health, faults[i].name);
        if (!count)
            continue;
        if (needs_gap)
            page_gap(report->page);
        needs_gap = false;
        report_warning(report, faults[i].name, "%s %s.",
                       label_count(count, faults[i].singular, faults[i].plural).text,
                       faults[i].meaning);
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
        page_gap(report->page);
        report_warning(report, "intervals_damaged", "no named intervals: %s",
                       label_fit(err.text, LABEL_MAX_WIDTH).text);
        totals.count = 0;
    }
    if (totals.count)
        print_totals(report, &totals);
    print_faults(report, totals.count);
    vec_free(&totals);
}
