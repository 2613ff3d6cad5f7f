/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/report/report.h"

#include <string.h>
#include <time.h>

#include "hpcview/data/data.h"
#include "hpcview/label.h"
#include "lib/base/strtab.h"

enum {
    FEW_SAMPLES = 100
}; /* with fewer, a share can be more than 10 points off */

static void print_title(const struct report *report)
{
    const struct database *db = report->db;
    const char *title = database_text(db, db->title);
    const struct db_process *first = db->processes.count ? &db->processes.at[0] : NULL;
    struct label lead = label_format("Profile of %s", label_fit(title, 40).text);
    fputs(lead.text, report->out);
    if (first && first->command)
        fprintf(
            report->out, ": %s",
            label_fit(database_text(db, first->command), REPORT_WIDTH - 2 - label_width(lead.text))
                .text);
    fputc('\n', report->out);
}

static struct label describe_hosts(const struct database *db)
{
    struct strtab hosts = {0};
    for (size_t i = 0; i < db->processes.count; i++)
        strtab_add(&hosts, database_text(db, db->processes.at[i].host));
    size_t count = 0;
    for (size_t i = 1; i < hosts.bytes.count; i++)
        count += !hosts.bytes.at[i];
    strtab_free(&hosts);
    return count == 1 ? label_fit(database_text(db, db->processes.at[0].host), 20)
                      : label_count((double)count, "host", "hosts");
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

static bool any_is_unfinished(const struct database *db)
{
    struct process_health *health = health_of_processes(db);
    bool found = false;
    for (size_t i = 0; i < db->processes.count; i++)
        found |= health[i].ending == ENDING_UNFINISHED;
    free(health);
    return found;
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
    fprintf(report->out, "%s on %s, %s: %s%s elapsed, %s%s%s %s\n",
            (db->world_size > 1 ? label_count(ranks, "rank", "ranks")
                                : label_count(processes, "process", "processes"))
                .text,
            describe_hosts(db).text, describe_date(start_ns).text,
            any_is_unfinished(db) ? "at least " : "", label_seconds((double)elapsed_ns / 1e9).text,
            label_amount(report->profile, report->profile->total).text,
            profile_seconds_per_unit(report->profile) ? " of " : " ",
            label_metric(report->profile).text, db->selection ? "selected" : "in all");
    label_print_selection(report->out, db);
}

static void print_sample_warning(const struct report *report)
{
    uint64_t samples = report->db->metrics.at[report->profile->metric].samples;
    if (!samples && report->db->selection)
        fputs("\nWarning: no sample lies in the selection.\n", report->out);
    else if (!samples && health_sum(report->db, "stopped_ns"))
        fputs("\nWarning: no samples were taken, as measuring was stopped: by plumbline_stop, or "
              "by hpcrun's\n-ds, --start-after or --duration.\n",
              report->out);
    else if (!samples && any_is_unfinished(report->db))
        fputs(
            "\nWarning: no samples had been written yet. A run writes them about once a second.\n",
            report->out);
    else if (!samples)
        fputs("\nWarning: no samples were taken. The program was too short, or slept throughout.\n",
              report->out);
    else if (samples < FEW_SAMPLES && !data_metric_is_counted(report->profile))
        fprintf(report->out,
                "\nWarning: only %s, too few to trust the shares below. Run longer, or sample "
                "faster.\n",
                label_count((double)samples, "sample", "samples").text);
}

static void print_sections(FILE *out, const struct profile *profile, struct sleepers sleepers)
{
    struct report report = {
        out,     profile, profile->db, profile_functions(profile), health_of_processes(profile->db),
        sleepers};
    print_title(&report);
    if (report_troubled_ranks(&report)) {
        report_last_stacks(&report);
        fputc('\n', out);
    }
    print_run(&report);
    report_wall_time(&report);
    print_sample_warning(&report);
    if (profile->db->metrics.at[profile->metric].samples) {
        if (!profile->db->selection) { /* they are about the whole run */
            report_efficiency(&report);
            report_findings(&report);
        }
        report_functions(&report);
        report_loops(&report);
        report_ratios(&report);
        report_hot_path(&report);
        report_spread(&report);
    }
    if (!profile->db->selection)
        data_print_summary(out, profile);
    report_io(&report);
    report_peak_memory(&report);
    report_neighbours(&report);
    report_intervals(&report);
    report_quality(&report);
    vec_free(&report.functions);
    free(report.health);
}

/* Threads that only slept are left out of wall time, unless the user chose what to see. */
void report_print(FILE *out, const struct profile *profile)
{
    const struct database *db = profile->db;
    if (db->selection || !metric_is_wall_time(db, profile->metric))
        return print_sections(out, profile, (struct sleepers){0});
    bool *is_awake = alloc_zeroed(db->threads.count, sizeof *is_awake);
    struct sleepers sleepers = sleepers_find(is_awake, db, profile->metric);
    struct selection awake;
    selection_of_threads(&awake, db, is_awake);
    awake.db.selection = NULL; /* it is still the whole run, with its findings */
    struct profile narrowed;
    profile_init(&narrowed, &awake.db, profile->metric);
    narrowed.ratios = sleepers.count ? NULL : profile->ratios; /* they are over all threads */
    print_sections(out, &narrowed, sleepers);
    profile_free(&narrowed);
    selection_free(&awake);
}

void report_warn(FILE *out, const struct database *db)
{
    struct report report = {.out = out, .db = db, .health = health_of_processes(db)};
    if (report_troubled_ranks(&report))
        fputc('\n', out);
    report_counters(&report);
    free(report.health);
}
