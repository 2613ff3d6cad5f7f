/* SPDX-License-Identifier: BSD-3-Clause */
/* counters.c - the report's derived metrics, and its account of how each counter fared. */
#include "hpcview/report/report.h"

#include "hpcview/label.h"
#include "hpcview/ratio_columns.h"
#include "lib/database/tables.h"

enum {
    MAX_FUNCTIONS = 6,
    MAX_LOOPS = 4,
    MIN_SUBJECT_WIDTH = 30,
    MAX_SUBJECT_WIDTH = 70,
};

static const double least_share = 0.005, least_running_share = 0.99;

static struct label describe_spot(const struct report *report, uint32_t context, int width)
{
    const struct database *db = report->db;
    const char *name = context_name(db, report->profile->frame[context]);
    if (context_is_frame(db, context))
        return label_name(name, width);
    struct label lead = label_format("loop at %s in ", label_place(db, context, width / 2).text);
    return label_format("%s%s", lead.text, label_name(name, width - label_width(lead.text)).text);
}

static json_t *print_spots(const struct report *report, const struct ratio_table *table,
                           hot_spots (*find)(const struct profile *), size_t limit)
{
    int width = PAGE_WIDTH - table->width;
    width = width < MIN_SUBJECT_WIDTH   ? MIN_SUBJECT_WIDTH
            : width > MAX_SUBJECT_WIDTH ? MAX_SUBJECT_WIDTH
                                        : width;
    const struct profile *profile = report->profile;
    hot_spots spots = find(profile);
    size_t count = 0;
    while (count < spots.count && count < limit &&
           spots.at[count].cost.self >= least_share * profile->total)
        count++;
    struct ratio_values values[MAX_FUNCTIONS + MAX_LOOPS];
    ratios_of_spots(values, profile->ratios, find, spots.at, count);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        if (!context_scope(report->db, spots.at[i].context)->module) /* a placeholder */
            continue;
        json_t *json = jsonify_code(report->db, spots.at[i].context);
        jsonify_set(json, "self", spots.at[i].cost.self);
        json_object_set_new(json, "derived", ratio_json(profile->ratios, &values[i]));
        json_array_append_new(list, json);
        struct label share = label_percent(spots.at[i].cost.self, profile->total);
        ratio_table_row(table, &share, &values[i],
                        describe_spot(report, spots.at[i].context, width).text);
    }
    vec_free(&spots);
    return list;
}

void report_ratios(const struct report *report)
{
    const struct ratios *ratios = report->profile->ratios;
    if (!ratios)
        return;
    page_heading(report->page, "Derived metrics", "of self cost; - where samples are too few");
    struct ratio_table table;
    ratio_table_begin(&table, report->page, &(struct page_column){"self", 2, 6}, 1, ratios, "of");
    struct ratio_values whole = ratios_of_run(ratios);
    ratio_table_row(&table, &(struct label){"100%"}, &whole, "the whole run");
    json_t *json =
        report_set(report, "derived", json_pack("{so}", "run", ratio_json(ratios, &whole)));
    json_object_set_new(json, "functions",
                        print_spots(report, &table, profile_functions, MAX_FUNCTIONS));
    json_object_set_new(json, "loops", print_spots(report, &table, profile_loops, MAX_LOOPS));
}

/* A counter's rows of the table `event`, summed over processes. */
struct fate {
    const char *mode; /* NULL if the metric is no counter */
    double sums[EVENT_COLUMN_COUNT];
    double total;
};

static struct fate fate_of(const struct database *db, uint32_t metric)
{
    struct fate fate = {.total = metric_total(db, metric)};
    struct table_rows rows = database_table(db, TABLE_EVENT);
    for (size_t row = 0; row < rows.count; row++) {
        int64_t mode = table_cell(rows, row, EVENT_MODE).integer;
        if (table_cell(rows, row, EVENT_METRIC).integer != metric || mode == CELL_NULL)
            continue;
        fate.mode = database_text(db, (uint32_t)mode);
        for (size_t column = EVENT_ENABLED_NS; column < EVENT_COLUMN_COUNT; column++)
            fate.sums[column] += (double)table_cell(rows, row, column).integer;
    }
    return fate;
}

static bool is_partial(const struct fate *fate)
{
    return fate->sums[EVENT_RUNNING_NS] < least_running_share * fate->sums[EVENT_ENABLED_NS];
}

static struct label describe_count(const struct fate *fate, uint64_t samples)
{
    struct label caution = {""};
    if (is_partial(fate))
        caution = label_format(
            fate->sums[EVENT_MISSES_CORES] > 0 ? "; too low, as its cores had only %s of the time"
                                               : "; multiplexed, so scaled up from %s",
            label_percent(fate->sums[EVENT_RUNNING_NS], fate->sums[EVENT_ENABLED_NS]).text);
    return label_format(fate->total < 1e6 ? "%.0f in %s mode, %s%s" : "%.3g in %s mode, %s%s",
                        fate->total, label_fit(fate->mode, 16).text,
                        label_count((double)samples, "sample", "samples").text, caution.text);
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

static void record_fate(const struct report *report, const struct db_metric *about,
                        const struct fate *fate)
{
    json_t *json =
        report_append(report, "counters",
                      json_pack("{so so}", "metric", jsonify_string(report->db, about->name),
                                "mode", jsonify_text(fate->mode)));
    jsonify_set(json, "total", fate->total);
    jsonify_set(json, "samples", (double)about->samples);
    jsonify_set(json, "running", fate->sums[EVENT_RUNNING_NS] / fate->sums[EVENT_ENABLED_NS]);
    jsonify_set(json, "lost", fate->sums[EVENT_LOST]);
    jsonify_set(json, "throttles", fate->sums[EVENT_THROTTLES]);
    jsonify_set(json, "threads_refused", fate->sums[EVENT_THREADS_REFUSED]);
}

static void print_fate(const struct report *report, const struct db_metric *about,
                       const struct fate *fate)
{
    __auto_type note = report->profile ? report_note : report_warning;
    struct label name = label_fit(database_text(report->db, about->name), 28);
    const double *sums = fate->sums;
    if (fate->total > 0 && is_partial(fate))
        note(report, "counter_partial", "%s: %s.", name.text,
             describe_count(fate, about->samples).text);
    else if (fate->total > 0 && report->profile)
        page_item(report->page, "%s: %s.", name.text, describe_count(fate, about->samples).text);
    if (!about->samples && sums[EVENT_ENABLED_NS] > 0)
        note(report, "counter_silent", "%s never fired: %s.", name.text, why_never_fired(fate));
    if (sums[EVENT_LOST] > 0)
        note(report, "counter_lost", "%s lost %s; the total still holds them.", name.text,
             label_count(sums[EVENT_LOST], "sample", "samples").text);
    if (sums[EVENT_THROTTLES] > 0)
        note(report, "counter_throttled",
             "%s was throttled %s, so it is too low; sample less often.", name.text,
             label_count(sums[EVENT_THROTTLES], "time", "times").text);
    if (sums[EVENT_THREADS_REFUSED] > 0)
        note(report, "counter_refused", "%s is too low: %s had no counter; raise ulimit -l and -n.",
             name.text, label_count(sums[EVENT_THREADS_REFUSED], "thread", "threads").text);
}

void report_counters(const struct report *report)
{
    const struct database *db = report->db;
    for (uint32_t metric = 0; metric < db->metrics.count; metric++) {
        struct fate fate = fate_of(db, metric);
        if (!fate.mode)
            continue;
        record_fate(report, &db->metrics.at[metric], &fate);
        print_fate(report, &db->metrics.at[metric], &fate);
    }
}
