/* SPDX-License-Identifier: BSD-3-Clause */
/* memory.c - the selected ranks' memory over time. */
#include "hpcview/server/pieces.h"
#include "hpcview/server/sight.h"

int endpoint_memory(struct request *request, struct error *err)
{
    struct subject *subject = request_subject(request, err);
    struct time_axis axis;
    if (!subject || request_axis(&axis, request, err) < 0)
        return -1;
    const struct database *db = subject->profile.db;
    uint64_t origin_ns = database_start_ns(db);
    return reply_json(request,
                      json_pack("{so so so so}", "start", seconds_json(axis.start_ns, origin_ns),
                                "end", seconds_json(axis.end_ns, origin_ns), "resident",
                                levels_json(db, LEVEL_RESIDENT, axis), "allocated",
                                levels_json(db, LEVEL_ALLOCATED, axis)));
}
