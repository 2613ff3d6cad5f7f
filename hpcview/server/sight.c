/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/server/sight.h"

#include <math.h>

enum {
    DEFAULT_PARTS = 256,
    MAX_PIXELS_A_SIDE = 4096,
};

static const double latest_seconds = 1e9;

int request_window(struct window *out, const struct request *request, size_t item_count,
                   const char *parts_name, struct error *err)
{
    *out = (struct window){.count = UINT32_MAX, .parts = DEFAULT_PARTS};
    if (request_index(request, "first", UINT32_MAX, &out->first, err) < 0 ||
        request_index(request, "count", UINT32_MAX, &out->count, err) < 0 ||
        request_index(request, parts_name, MAX_PIXELS_A_SIDE + 1, &out->parts, err) < 0)
        return -1;
    out->count = (uint32_t)fmin(out->count ?: 1, (double)item_count);
    out->first = (uint32_t)fmin(out->first, (double)(item_count - out->count));
    out->parts = (uint32_t)fmin(out->parts ?: 1, out->count);
    return 0;
}

int request_time(uint64_t *out, const struct request *request, const char *name, struct error *err)
{
    double seconds = NAN;
    if (request_real(request, name, &seconds, err) < 0)
        return -1;
    if (seconds < 0 || seconds > latest_seconds)
        return error_set(err, "%s takes seconds since the run began, not %g", name, seconds);
    if (!isnan(seconds))
        *out = database_start_ns(request->session->db) + (uint64_t)llround(seconds * 1e9);
    return 0;
}

int request_axis(struct time_axis *out, const struct request *request, struct error *err)
{
    const struct database *db = request->session->db;
    uint32_t columns = DEFAULT_PARTS;
    *out = (struct time_axis){.start_ns = database_start_ns(db), .end_ns = database_end_ns(db)};
    if (request_time(&out->start_ns, request, "start", err) < 0 ||
        request_time(&out->end_ns, request, "end", err) < 0 ||
        request_index(request, "columns", MAX_PIXELS_A_SIDE + 1, &columns, err) < 0)
        return -1;
    out->columns = columns ?: 1;
    if (out->end_ns <= out->start_ns)
        out->end_ns = out->start_ns + 1;
    return 0;
}
