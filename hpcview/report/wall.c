/* SPDX-License-Identifier: BSD-3-Clause */
/* wall.c - the report's split of wall time into running and blocked, and whom it leaves out. */
#include <math.h>

#include "hpcview/label.h"
#include "hpcview/report/report.h"

static double placeholder_seconds(const struct profile *profile, enum placeholder placeholder)
{
    double seconds = 0;
    for (uint32_t i = 0; i < profile->db->contexts.count; i++)
        if (profile->inclusive[i] && context_is_placeholder_line(profile->db, i, placeholder))
            seconds += profile->inclusive[i];
    return seconds;
}

static void print_split(const struct report *report)
{
    double total = report->profile->total,
           blocked = metric_total(report->db, metric_named(report->db, "blocktime"));
    double queued = placeholder_seconds(report->profile, PLACEHOLDER_QUEUED);
    double running = fmax(
        total - blocked - queued - placeholder_seconds(report->profile, PLACEHOLDER_UNSAMPLED), 0);
    json_t *json = report_set(report, "wall_time", json_object());
    jsonify_set(json, "running", running);
    jsonify_set(json, "queued", queued);
    jsonify_set(json, "blocked", blocked);
    page_line(report->page, "Running %s, waiting for a CPU %s, blocked %s%s",
              label_percent(running, total).text, label_percent(queued, total).text,
              label_percent(blocked, total).text,
              blocked ? " (--metric blocktime shows where)" : "");
}

static void print_sleepers(const struct report *report)
{
    const struct database *db = report->db;
    const struct db_thread *thread = &db->threads.at[report->sleepers.longest];
    uint32_t frame = thread->last_context == DATABASE_NONE
                         ? DATABASE_NONE
                         : report->profile->frame[thread->last_context];
    json_t *json = report_set(report, "sleepers", json_object());
    jsonify_set(json, "count", (double)report->sleepers.count);
    jsonify_set(json, "seconds", report->sleepers.seconds);
    json_object_set_new(
        json, "longest",
        json_pack("{sI sI so}", "pid", (json_int_t)db->processes.at[thread->process].pid, "thread",
                  (json_int_t)thread->number, "stack", report_stack_json(report->profile, frame)));
    page_line(report->page, "Left out: %s that only slept, for %s (hpcview tree has all).",
              label_count((double)report->sleepers.count, "thread", "threads").text,
              label_seconds(report->sleepers.seconds).text);
    if (frame != DATABASE_NONE)
        page_item(report->page, "Thread %u of %s: %s", thread->number,
                  label_fit(label_process(db, thread->process).text, 24).text,
                  report_describe_stack(report->profile, frame, PAGE_WIDTH - 42).text);
}

void report_wall_time(const struct report *report)
{

    if (report->profile->total && metric_is_named(report->db, report->profile->metric, "realtime"))
        print_split(report);
    if (report->sleepers.count)
        print_sleepers(report);
}
