/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/findings/inquiry.h"

#include <math.h>
#include <string.h>

#include "lib/measurement/measurement.h"

#define LEAST_SECONDS 0.05 /* in all, so that the noise of a tiny run is no finding */
#define NOISE_SHARE 0.1    /* that the machine alone may make threads wait */

bool inquiry_may_be_noise(const struct inquiry *inquiry, double seconds)
{
    const struct team_times *times = &inquiry->times;
    return seconds < times->queued_seconds * (times->threads - 1) + NOISE_SHARE * times->seconds;
}

bool inquiry_matters(const struct inquiry *inquiry, double seconds)
{
    return seconds >= LEAST_SECONDS && seconds >= LEAST_SHARE * inquiry->times.seconds;
}

void sites_add(struct sites *sites, struct site site, const double *costs)
{
    uint32_t id = intern(&sites->keys, (uint64_t)site.source << 32 | site.line);
    if (id >= sites->list.count) {
        vec_push(&sites->list, site);
        return;
    }
    struct site *known = &sites->list.at[id];
    known->seconds += site.seconds;
    if (costs[site.context] > costs[known->context])
        known->context = site.context;
}

static int compare_sites(const void *left, const void *right)
{
    const struct site *a = left, *b = right;
    return COMPARE(b->seconds, a->seconds) ?: COMPARE(a->context, b->context);
}

site_list sites_finish(struct sites *sites)
{
    intern_free(&sites->keys);
    vec_sort(&sites->list, compare_sites);
    return sites->list;
}

uint32_t inquiry_heaviest(const struct database *db, const double *costs, uint32_t first,
                          uint32_t end)
{
    uint32_t best = DATABASE_NONE;
    for (uint32_t at = first; at < end; at = db->contexts.at[at].end)
        if (costs[at] > 0 && (best == DATABASE_NONE || costs[at] > costs[best]))
            best = at;
    return best;
}

static bool is_own_code(const struct database *db, uint32_t context)
{
    const struct db_scope *scope = context_scope(db, context);
    return scope->module && !measurement_is_system_file(database_text(db, scope->module));
}

uint32_t inquiry_find_cause(const struct database *db, const double *costs, uint32_t context)
{
    for (;;) {
        uint32_t next = inquiry_heaviest(db, costs, context + 1, db->contexts.at[context].end);
        if (next == DATABASE_NONE || (is_own_code(db, context) && !is_own_code(db, next)))
            return context;
        if (context_is_frame(db, next) && costs[next] < costs[context] / 3)
            return context;
        context = next;
    }
}

/* One worth naming, which main is not: everything is in it. */
static bool has_caller(const struct profile *profile, uint32_t frame, uint32_t top)
{
    uint32_t caller = profile_caller(profile, frame);
    return caller != DATABASE_NONE && caller >= top && context_scope(profile->db, caller)->module &&
           strcmp(context_name(profile->db, caller), "main") != 0;
}

struct label inquiry_name_cause(const struct profile *profile, uint32_t top, uint32_t cause)
{
    const struct database *db = profile->db;
    uint32_t frame = profile->frame[cause];
    struct label text = label_name(context_name(db, frame), NAME_WIDTH);
    bool has_function = context_scope(db, frame)->kind == CONTEXT_FUNCTION, skipped = false;
    while (has_caller(profile, frame, top)) {
        frame = profile_caller(profile, frame);
        bool is_host = !has_function && context_scope(db, frame)->kind == CONTEXT_FUNCTION;
        bool is_named = is_host || !has_caller(profile, frame, top);
        if (is_named)
            text = label_format("%s > %s%s", label_name(context_name(db, frame), NAME_WIDTH).text,
                                skipped ? "... > " : "", text.text);
        has_function |= is_host;
        skipped = !is_named;
    }
    struct label place = label_place(db, cause, PLACE_WIDTH);
    return *place.text ? label_format("%s at %s", text.text, place.text) : text;
}

struct label inquiry_name_loss(const struct inquiry *inquiry, double seconds)
{
    if (!inquiry->times.teams)
        return label_format("%s of threads' time", label_seconds(seconds).text);
    return label_format(
        "%s of the threads' time (%s)",
        label_percent(fmin(seconds, inquiry->times.seconds), inquiry->times.seconds).text,
        label_seconds(seconds).text);
}

void inquiry_give_evidence(struct finding *finding, const struct database *db, const char *metric,
                           uint32_t context, uint32_t cause)
{
    finding->metric = metric ? metric_named(db, metric) : 0;
    finding->context = context;
    finding->cause = cause;
}
