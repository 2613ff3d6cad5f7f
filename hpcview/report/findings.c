/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/findings/findings.h"

#include <string.h>

#include "hpcview/report/report.h"

#define MAX_FINDINGS 5
#define INDENT 5

static void print_wrapped(FILE *out, const char *text)
{
    for (size_t column = INDENT; *text; text += strspn(text, " ")) {
        size_t length = strcspn(text, " ");
        if (column > INDENT && column + 1 + length > REPORT_WIDTH) {
            fprintf(out, "\n%*s", INDENT, "");
            column = INDENT;
        }
        column += (size_t)fprintf(out, "%s%.*s", column > INDENT ? " " : "", (int)length, text);
        text += length;
    }
    fputc('\n', out);
}

void report_findings(const struct report *report)
{
    if (report->profile->metric != 0) /* the user asked about something else */
        return;
    findings list = findings_find(report->profile);
    if (list.count)
        fputs("\nFindings (the most time at stake first)\n", report->out);
    for (size_t i = 0; i < list.count && i < MAX_FINDINGS; i++) {
        fprintf(report->out, "  %zu. ", i + 1);
        print_wrapped(report->out, list.at[i].text);
    }
    if (list.count > MAX_FINDINGS)
        fprintf(report->out, "%*sand %zu with less at stake\n", INDENT, "",
                list.count - MAX_FINDINGS);
    findings_free(&list);
}
