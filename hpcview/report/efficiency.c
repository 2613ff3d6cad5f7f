/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/findings/efficiency.h"

#include "hpcview/label.h"
#include "hpcview/report/report.h"

void report_efficiency(const struct report *report)
{
    struct efficiency run;
    if (report->profile->metric != 0 || !efficiency_find(&run, report->db))
        return;
    fprintf(report->out,
            "\nParallel efficiency %.0f%% = load balance %.0f%% x communication %.0f%% x serial "
            "%.0f%%\n",
            100 * efficiency_overall(&run), 100 * run.load_balance, 100 * run.communication,
            100 * run.serial);
    if (!run.is_complete)
        fputs("  Of the measured ranks only. Waiting for the others counts as communication.\n",
              report->out);
    if (efficiency_lacks_cpus(&run))
        fprintf(report->out,
                "  %s queued for a CPU for %s of the run, which distorts this. Give each a core "
                "of its own.\n",
                run.ranks > 1 ? "Ranks" : "Threads", label_percent(run.queued, 1).text);
}
