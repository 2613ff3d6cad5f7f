/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/findings/efficiency.h"

#include "hpcview/label.h"
#include "hpcview/report/report.h"

void report_efficiency(const struct report *report)
{
    struct efficiency run;
    if (report->profile->metric != 0 || !efficiency_find(&run, report->db))
        return;
    json_t *json = report_set(report, "efficiency", json_pack("{sb}", "complete", run.is_complete));
    jsonify_set(json, "overall", efficiency_overall(&run));
    jsonify_set(json, "load_balance", run.load_balance);
    jsonify_set(json, "communication", run.communication);
    jsonify_set(json, "serial", run.serial);
    jsonify_set(json, "queued", run.queued);
    page_section(report->page, "Efficiency");
    page_line(
        report->page,
        "Parallel efficiency %.0f%% = load balance %.0f%% x communication %.0f%% x serial %.0f%%",
        100 * efficiency_overall(&run), 100 * run.load_balance, 100 * run.communication,
        100 * run.serial);
    if (!run.is_complete)
        page_item(report->page,
                  "Of the measured ranks only. Waiting for the others counts as communication.");
    if (efficiency_lacks_cpus(&run))
        report_note(report, "queued",
                    "%s queued for a CPU for %s of the run, which distorts this. Give each a core "
                    "of its own.",
                    run.ranks > 1 ? "Ranks" : "Threads", label_percent(run.queued, 1).text);
}
