/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/report/report.h"

#include <stdarg.h>
#include <string.h>
#include <time.h>

#include "hpcview/data/data.h"
#include "hpcview/label.h"
#include "lib/base/intern.h"

enum {
    FEW_SAMPLES = 100
}; /* with fewer, a share can be more than 10 points off */

json_t *report_set(const struct report *report, const char *key, json_t *value)
{
    json_object_set_new(report->json, key, value);
    return value;
}

json_t *report_append(const struct report *report, const char *key, json_t *value)
{
    json_array_append_new(json_object_get(report->json, key), value);
    return value;
}

static struct label record_note(const struct report *report, const char *kind, const char *format,
                                va_list args)
{
    struct label note;
    vsnprintf(note.text, sizeof note.text, format, args);
    report_append(report, "notes",
                  json_pack("{ss so}", "kind", kind, "text", jsonify_text(note.text)));
    return note;
}

void report_note(const struct report *report, const char *kind, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    page_item(report->page, "%s", record_note(report, kind, format, args).text);
    va_end(args);
}

void report_warning(const struct report *report, const char *kind, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    page_line(report->page, "Warning: %s", record_note(report, kind, format, args).text);
    va_end(args);
}

/* Every field is there from the start, so that a script can rely on it. */
static json_t *empty_json(void)
{
    static const char *const objects[] = {"run",    "wall_time",      "sleepers", "efficiency",
                                          "mpi",    "openmp_waiting", "derived",  "spread",
                                          "memory", "quality"};
    static const char *const lists[] = {"troubles",   "last_seen", "findings", "functions",
                                        "loops",      "hot_path",  "io",       "peak_memory",
                                        "neighbours", "intervals", "counters", "notes"};
    json_t *json = json_object();
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        json_object_set_new(json, objects[i], json_null());
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        json_object_set_new(json, lists[i], json_array());
    return json;
}

static uint32_t command_of(const struct database *db)
{
    return db->processes.count ? db->processes.at[0].command : 0;
}

static void print_title(const struct report *report)
{
    const struct database *db = report->db;
    struct label lead =
        label_format("Profile of %s", label_fit(database_text(db, db->title), 40).text);
    page_title(
        report->page, "%s%s%s", lead.text, command_of(db) ? ": " : "",
        label_fit(database_text(db, command_of(db)), PAGE_WIDTH - 2 - label_width(lead.text)).text);
}

static json_t *list_hosts(const struct database *db)
{
    INTERNED(uint32_t) hosts = {0};
    json_t *names = json_array();
    for (size_t i = 0; i < db->processes.count; i++)
        if (db->processes.at[i].host &&
            intern(&hosts, db->processes.at[i].host) == json_array_size(names))
            json_array_append_new(names, jsonify_string(db, db->processes.at[i].host));
    intern_free(&hosts);
    return names;
}

static struct label describe_hosts(const json_t *names)
{
    return json_array_size(names) == 1
               ? label_fit(json_string_value(json_array_get(names, 0)), 20)
               : label_count((double)json_array_size(names), "host", "hosts");
}

static struct label describe_date(uint64_t ns)
{
    struct label date = {""};
    time_t seconds = (time_t)(ns / 1000000000);
    struct tm local;
    if (localtime_r(&seconds, &local))
        strftime(date.text, sizeof date.text, "%F %R", &local);
    return date;
}

static bool any_is_unfinished(const struct report *report)
{
    for (size_t i = 0; i < report->db->processes.count; i++)
        if (report->health.processes[i].ending == ENDING_UNFINISHED)
            return true;
    return false;
}

static void print_run(const struct report *report)
{
    const struct database *db = report->db;
    uint64_t start_ns = UINT64_MAX, elapsed_ns = 0;
    double ranks = 0;
    for (size_t i = 0; i < db->processes.count; i++) {
        const struct db_process *process = &db->processes.at[i];
        ranks += process->rank >= 0;
        if (process->start_ns < start_ns)
            start_ns = process->start_ns;
        if (process->elapsed_ns > elapsed_ns) /* not end less start, as the hosts' clocks differ */
            elapsed_ns = process->elapsed_ns;
    }
    double processes = (double)db->processes.count;
    json_t *hosts = list_hosts(db);
    json_t *run = report_set(report, "run",
                             json_pack("{so so so sb}", "title", jsonify_string(db, db->title),
                                       "command", jsonify_string(db, command_of(db)), "hosts",
                                       hosts, "unfinished", any_is_unfinished(report)));
    jsonify_set(run, "ranks", ranks);
    jsonify_set(run, "world_size", db->world_size);
    jsonify_set(run, "processes", processes);
    jsonify_set(run, "start", processes ? (double)start_ns / 1e9 : 0);
    jsonify_set(run, "elapsed", (double)elapsed_ns / 1e9);
    struct label who = db->world_size > 1 ? label_count(ranks, "rank", "ranks")
                                          : label_count(processes, "process", "processes");
    struct label when = label_format(", %s: %s%s elapsed,", describe_date(start_ns).text,
                                     any_is_unfinished(report) ? "at least " : "",
                                     label_seconds((double)elapsed_ns / 1e9).text);
    if (health_imported_version(db)) { /* which may know neither */
        who = ranks ? label_count(ranks, db->world_size > 1 ? "rank" : "process",
                                  db->world_size > 1 ? "ranks" : "processes")
                    : label_format("Summed over all threads");
        when = start_ns ? when : label_format(":");
    }
    page_line(report->page, "%s%s%s%s %s%s%s %s", who.text, json_array_size(hosts) ? " on " : "",
              json_array_size(hosts) ? describe_hosts(hosts).text : "", when.text,
              label_amount(report->profile, report->profile->total).text,
              profile_seconds_per_unit(report->profile) ? " of " : " ",
              label_metric(report->profile).text, db->selection ? "selected" : "in all");
    if (db->selection)
        page_line(report->page, "%s", label_selection(db).text);
}

static const char *why_no_samples(const struct report *report)
{
    if (report->db->selection)
        return "no sample lies in the selection.";
    if (health_sum(&report->health, "stopped_ns"))
        return "no samples were taken, as measuring was stopped: by the program, or by hpcrun's "
               "options.";
    if (any_is_unfinished(report))
        return "no samples had been written yet. A run writes them about once a second.";
    return "no samples were taken. The program was too short, or slept throughout.";
}

static void print_sample_warning(const struct report *report)
{
    uint64_t samples = report->db->metrics.at[report->profile->metric].samples;
    if (samples >= FEW_SAMPLES || (samples && (data_metric_is_counted(report->profile) ||
                                               health_imported_version(report->db))))
        return;
    if (metric_is_unsampled_time(report->db, report->profile->metric))
        return;
    page_gap(report->page);
    if (samples)
        report_warning(report, "few_samples",
                       "only %s, too few to trust the shares below. Run longer, or sample faster.",
                       label_count((double)samples, "sample", "samples").text);
    else
        report_warning(report, "no_samples", "%s", why_no_samples(report));
}

static void add_other_measurements(const struct report *report)
{
    if (!report->db->selection)
        report_set(report, "memory", data_summarise(report->page, report->profile));
    report_io(report);
    report_peak_memory(report);
    report_neighbours(report);
    report_intervals(report);
}

static json_t *make_sections(struct page *page, const struct profile *profile,
                             struct sleepers sleepers, bool is_brief)
{
    struct report report = {page,        jsonify_header(profile),    profile,
                            profile->db, profile_functions(profile), health_read(profile->db),
                            sleepers};
    jsonify_set(report.json, "total", profile->total);
    json_object_update_new(report.json, empty_json());
    print_title(&report);
    if (report_troubled_ranks(&report)) {
        report_last_stacks(&report);
        page_section(page, "The run");
    }
    print_run(&report);
    report_wall_time(&report);
    print_sample_warning(&report);
    if (profile->db->metrics.at[profile->metric].samples ||
        (metric_is_unsampled_time(profile->db, profile->metric) && profile->total > 0)) {
        if (!profile->db->selection) { /* they are about the whole run */
            report_efficiency(&report);
            report_findings(&report);
        }
        report_functions(&report);
        report_loops(&report);
        report_ratios(&report);
        report_hot_path(&report);
        if (!is_brief)
            report_spread(&report);
    }
    if (!is_brief)
        add_other_measurements(&report);
    report_quality(&report);
    vec_free(&report.functions);
    health_free(&report.health);
    return report.json;
}

/* Threads that only slept are left out of wall time, unless the user chose what to see. */
static json_t *make_report(struct page *page, const struct profile *profile, bool is_brief)
{
    const struct database *db = profile->db;
    if (db->selection || !metric_is_wall_time(db, profile->metric))
        return make_sections(page, profile, (struct sleepers){0}, is_brief);
    bool *is_awake = alloc_zeroed(db->threads.count, sizeof *is_awake);
    struct sleepers sleepers = sleepers_find(is_awake, db, profile->metric);
    struct selection awake;
    selection_of_threads(&awake, db, is_awake);
    awake.db.selection = NULL; /* it is still the whole run, with its findings */
    struct profile narrowed;
    profile_init(&narrowed, &awake.db, profile->metric);
    narrowed.ratios = sleepers.count ? NULL : profile->ratios; /* they are over all threads */
    json_t *json = make_sections(page, &narrowed, sleepers, is_brief);
    profile_free(&narrowed);
    selection_free(&awake);
    return json;
}

json_t *report_brief_json(const struct profile *profile)
{
    return make_report(&(struct page){0}, profile, true);
}

void report_print(FILE *out, const struct profile *profile, enum page_format format)
{
    struct page page = page_on(out, format);
    json_t *json = make_report(&page, profile, false);
    if (format == PAGE_JSON)
        jsonify_print(out, json);
    else
        json_decref(json);
}

void report_warn(FILE *out, const struct database *db)
{
    struct page page = page_on(out, PAGE_TEXT);
    struct report report = {&page, empty_json(), .db = db, .health = health_read(db)};
    if (report_troubled_ranks(&report))
        page_gap(&page);
    report_counters(&report);
    json_decref(report.json);
    health_free(&report.health);
}
