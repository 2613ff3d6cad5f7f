/* SPDX-License-Identifier: BSD-3-Clause */
/* quality.c - the report's account of how far its numbers can be trusted. */
#include "hpcview/report/report.h"

#include <math.h>
#include <string.h>

#include "hpcview/label.h"
#include "hpcview/model/selection.h"
#include "lib/base/files.h"
#include "lib/base/text.h"

static const double notable_share = 0.01;

static void record(const struct report *report, const char *key, double value)
{
    jsonify_set(json_object_get(report->json, "quality"), key, value);
}

static void print_samples(const struct report *report)
{
    const struct db_metric *metric = &report->db->metrics.at[report->profile->metric];
    double samples = (double)metric->samples, seconds = health_cpu_seconds(&report->health);
    bool is_counted = text_starts_with(database_text(report->db, metric->name), "io_");
    bool is_wall =
        metric_is_wall_time(report->db, report->profile->metric) && report->profile->total;
    bool covers_all = !report->db->selection && !health_sum(&report->health, "stopped_ns") &&
                      !health_sum(&report->health, "left_out");
    double rate = is_wall                                     ? samples / report->profile->total
                  : metric->asked_hz && seconds && covers_all ? samples / seconds
                                                              : NAN;
    /* The 95% interval of a share of one half, which is the widest. */
    double points = fmax(fmin(98 / sqrt(samples), 50), 0.1);
    record(report, "samples", samples);
    record(report, "rate", rate);
    record(report, "asked_rate", metric->asked_hz ?: NAN);
    record(report, "precision", !samples ? NAN : is_counted ? 0 : points / 100);
    if (metric_is_unsampled_time(report->db, report->profile->metric))
        page_item(report->page, "This metric has no samples of its own.");
    else if (!samples)
        page_item(report->page, "No samples.");
    else if (health_imported_version(report->db))
        page_item(report->page, "Read from HPCToolkit's XML %s; its count of %s is an estimate.",
                  label_fit(health_imported_version(report->db), 8).text,
                  label_count(samples, "sample", "samples").text);
    else if (is_counted)
        page_item(report->page, "Every call was counted, not sampled.");
    else
        page_item(report->page, "%s%s; shares are good to about %.1f points.",
                  label_count(samples, "sample", "samples").text,
                  isnan(rate) ? ""
                              : label_format(" at %.0f per %s (%.0f asked for)", rate,
                                             is_wall ? "second of a thread" : "CPU second",
                                             metric->asked_hz)
                                    .text,
                  points);
}

static void print_gaps_in_time(const struct report *report)
{
    const struct database *db = report->db;
    double elapsed_ns = 0, stopped_ns = health_sum(&report->health, "stopped_ns");
    for (size_t i = 0; i < db->processes.count; i++)
        elapsed_ns += (double)db->processes.at[i].elapsed_ns;
    record(report, "stopped", stopped_ns ? stopped_ns / elapsed_ns : 0);
    if (stopped_ns)
        report_note(report, "stopped",
                    "Measuring was stopped for %s of the elapsed time, which is left out.",
                    label_percent(stopped_ns, elapsed_ns).text);
    if (db->selection && db->selection->is_thinned)
        report_note(report, "thinned",
                    "The timeline kept only some samples, weighted to stand for the rest; "
                    "hpcrun -t keeps all.");
}

static void print_stacks_and_cost(const struct report *report)
{
    const struct database *db = report->db;
    double samples = health_sum(&report->health, "samples"),
           seconds = health_cpu_seconds(&report->health);
    double partial = health_sum(&report->health, "partial_no_rule") +
                     health_sum(&report->health, "partial_bad_stack") +
                     health_sum(&report->health, "partial_too_deep") +
                     health_sum(&report->health, "dropped_no_memory");
    record(report, "complete_stacks", (samples - partial) / samples);
    /* The handler is timed by the wall clock, and loses its CPU as often as the program does. */
    double overhead = health_sum(&report->health, "overhead_ns") / 1e9 / seconds *
                      (1 - health_queueing(db).share);
    record(report, "overhead", overhead);
    if (samples && partial) /* rounded down, so that only a perfect score reads as 100% */
        report_note(report, "partial_stacks",
                    "%.1f%% of call stacks are complete; the other %s under <partial call paths>.",
                    floor(1000 * (samples - partial) / samples) / 10,
                    label_count(partial, "is", "are").text);
    else if (samples)
        page_item(report->page, "100%% of call stacks are complete.");
    if (samples && seconds)
        page_item(report->page,
                  "Measuring cost %.2f%% of the CPU time, besides the kernel's interrupts.",
                  100 * overhead);
}

/* Of code that a user could rebuild, which "[vdso]" is not. */
static bool has_no_lines(const struct database *db, const struct db_scope *scope)
{
    return scope->module && !scope->line && !scope_is_kernel(db, scope) &&
           !scope_is_mpi(db, scope) && strcmp(database_text(db, scope->module), "[vdso]") != 0;
}

static void print_lack(const struct report *report, const char *kind, const char *lack,
                       const char *remedy,
                       bool (*lacks)(const struct database *, const struct db_scope *))
{
    const struct database *db = report->db;
    const char *module = NULL;
    double cost = 0;
    for (size_t i = 0; i < report->functions.count; i++) {
        const struct db_scope *scope = &db->scopes.at[report->functions.at[i].source];
        if (!lacks(db, scope))
            continue;
        cost += report->functions.at[i].cost.self;
        if (!module)
            module = path_base(database_text(db, scope->module));
    }
    record(report, kind, cost ? cost / report->profile->total : 0);
    if (module && cost >= notable_share * report->profile->total)
        report_note(report, kind, "%s is in code with no %s, such as %s: %s.",
                    label_percent(cost, report->profile->total).text, lack,
                    label_fit(module, 22).text, remedy);
}

static void print_placeholders(const struct report *report)
{
    static const struct {
        const char *name, *meaning;
    } placeholders[] = {
        {"<thread start and exit>", "loading the program, and making and ending threads"},
        {"<measurement overhead>", "spent in the profiler itself"},
        {"<signal blocked>", "the program had blocked the sampling signal"},
        {"<waiting for a CPU>", "ready to run, but other threads or processes had the cores"},
        {"<unsampled>", "counted by the kernel, but seen by no sample"},
        {"<pruned>", "calls that HPCToolkit's hpcprof left out as too small"},
        {"<out of memory>", "the profiler had no room left for these call stacks"},
    };
    for (size_t i = 0; i < report->functions.count; i++) {
        const struct hot_spot *spot = &report->functions.at[i];
        if (spot->cost.self < notable_share * report->profile->total)
            break;
        const char *name = database_text(report->db, report->db->scopes.at[spot->source].name);
        for (size_t p = 0; p < COUNT_OF(placeholders); p++)
            if (!strcmp(name, placeholders[p].name))
                report_note(report, "placeholder", "%s is %s: %s.",
                            label_percent(spot->cost.self, report->profile->total).text, name,
                            placeholders[p].meaning);
    }
}

static void print_counted_faults(const struct report *report)
{
    static const struct {
        const char *name, *singular, *plural, *meaning;
    } faults[] = {
        {"threads_tick_only", "thread", "threads",
         "had no access to perf, so the kernel's tick limited the rate"},
        {"threads_unmeasured", "thread", "threads",
         "went unmeasured: the system refused a timer, a counter or memory"},
        {"dropped_rows", "time", "times",
         "samples' times, intervals or other records could not be written, and were lost"},
        {"left_out", "sample was", "samples were",
         "left out, as --omp-serial-only or HPCRUN_IGNORE_THREAD asked"},
        {"backoffs", "time", "times", "the rate was lowered, to let the program run"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        double count = health_sum(&report->health, faults[i].name);
        record(report, faults[i].name, count);
        if (count)
            report_note(report, faults[i].name, "%s %s.",
                        label_count(count, faults[i].singular, faults[i].plural).text,
                        faults[i].meaning);
    }
    double stopped = 0;
    for (size_t i = 0; i < report->db->processes.count; i++)
        stopped += report->db->processes.at[i].rank < 0 &&
                   (report->health.processes[i].ending == ENDING_UNFINISHED ||
                    report->health.processes[i].cut_short);
    record(report, "helpers_unfinished", stopped);
    if (stopped)
        report_note(report, "helpers_unfinished",
                    "%s unfinished or cut short, so the last samples may be missing.",
                    label_count(stopped, "helper or child is", "helpers or children are").text);
}

static void print_named_faults(const struct report *report)
{
    static const struct {
        const char *name, *lead;
    } faults[] = {
        {"module_missing", "No names, as the binary was not found (see hpcprof -R)"},
        {"module_changed", "No names, as the binary has changed since the run"},
        {"module_damaged", "No names, as the binary is damaged"},
        {"source_changed", "Edited since the build, so lines may have moved"},
        {"other_run", "Left out, as another run in the same directory"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        text_list texts = health_texts(&report->health, faults[i].name);
        json_t *list = json_array();
        for (size_t t = 0; t < texts.count; t++)
            json_array_append_new(list, jsonify_text(texts.at[t]));
        json_object_set_new(json_object_get(report->json, "quality"), faults[i].name, list);
        if (texts.count)
            report_note(report, faults[i].name, "%s: %s%s.", faults[i].lead,
                        label_fit(path_base(texts.at[0]), 26).text,
                        texts.count > 1 ? label_format(" and %zu more", texts.count - 1).text : "");
        vec_free(&texts);
    }
}

static void print_missing_threads(const struct report *report)
{
    uint32_t metric = report->profile->metric;
    if (health_lacks_threads(report->db, metric) && !health_has_sums_only(report->db, metric))
        report_note(
            report, "threads_missing",
            "Some *.metric-db files are missing: sums are whole, but ranks and threads are not.");
}

void report_quality(const struct report *report)
{
    report_set(report, "quality", json_object());
    page_heading(report->page, "How complete the data is", NULL);
    print_samples(report);
    print_missing_threads(report);
    print_gaps_in_time(report);
    print_stacks_and_cost(report);
    print_lack(report, "no_names", "name", "install its debug symbols", scope_is_unnamed);
    print_lack(report, "no_lines", "source lines", "build it with -g", has_no_lines);
    print_placeholders(report);
    report_counters(report);
    print_counted_faults(report);
    print_named_faults(report);
}
