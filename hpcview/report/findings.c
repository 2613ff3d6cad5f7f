/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/findings/findings.h"

#include "hpcview/report/report.h"

#define MAX_FINDINGS 5

static json_t *finding_json(const struct database *db, const struct finding *finding)
{
    uint32_t metric = finding->metric == DATABASE_NONE ? 0 : db->metrics.at[finding->metric].name;
    return json_pack("{ss so so so so so}", "kind", finding->kind, "seconds",
                     jsonify_number(finding->seconds), "text", jsonify_text(finding->text),
                     "metric", jsonify_string(db, metric), "where",
                     jsonify_code(db, finding->context), "cause", jsonify_code(db, finding->cause));
}

void report_findings(const struct report *report)
{
    if (report->profile->metric != 0) /* the user asked about something else */
        return;
    findings list = findings_find(report->profile);
    if (list.count)
        page_heading(report->page, "Findings", "the most time at stake first");
    for (size_t i = 0; i < list.count; i++) {
        report_append(report, "findings", finding_json(report->db, &list.at[i]));
        if (i < MAX_FINDINGS)
            page_numbered(report->page, i + 1, list.at[i].text);
    }
    if (list.count > MAX_FINDINGS)
        page_item(report->page, "and %zu with less at stake", list.count - MAX_FINDINGS);
    findings_free(&list);
}
