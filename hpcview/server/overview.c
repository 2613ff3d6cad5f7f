/* SPDX-License-Identifier: BSD-3-Clause */
/* overview.c - the first page, which is the terminal's report. */
#include "hpcview/report/report.h"
#include "hpcview/server/pieces.h"
#include "hpcview/server/transcript.h"

/* What the other commands say first about ranks that are missing or ended badly. */
static json_t *alarm_json(const struct database *db)
{
    struct transcript alarm;
    report_warn(transcript_begin(&alarm)->out, db);
    return transcript_end(&alarm);
}

static json_t *overview_json(const struct profile *profile)
{
    json_t *json = report_brief_json(profile);
    static const char *const lists[] = {"functions", "loops", "hot_path"};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        add_labels(json_object_get(json, lists[i]));
    json_object_set_new(json, "alarm", alarm_json(profile->db));
    return json;
}

int endpoint_overview(struct request *request, struct error *err)
{
    return reply_remembered(request, "overview", overview_json, err);
}
