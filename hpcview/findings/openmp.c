/* SPDX-License-Identifier: BSD-3-Clause */
/* Threads that wait for stragglers, or queue for a lock. */
#include <math.h>
#include <string.h>

#include "hpcview/findings/inquiry.h"
#include "lib/measurement/openmp_format.h"

#define LEAST_UNEVEN_WORK 0.1

/* "heat.c:57", or without lines the function. */
static struct label name_wait(const struct profile *profile, uint32_t wait)
{
    struct label site = label_call_site(profile->db, wait, PLACE_WIDTH);
    uint32_t caller = profile_caller(profile, wait);
    if (*site.text || caller == DATABASE_NONE)
        return label_format("at %s", site.text);
    return label_format("in %s", label_name(context_name(profile->db, caller), NAME_WIDTH).text);
}

/* The placeholders with a cost in this metric, by the line that waits, the heaviest first. */
static site_list find_waits(const struct inquiry *inquiry, const double *costs)
{
    const struct database *db = inquiry->db;
    struct sites sites = {0};
    for (uint32_t at = 0; at < db->contexts.count; at++) {
        const struct db_context *context = &db->contexts.at[at];
        if (costs[at] <= 0) {
            at = context->end - 1;
        } else if (context->parent != DATABASE_NONE && context_is_frame(db, at) &&
                   !context_scope(db, at)->module) {
            uint32_t source =
                profile_source(inquiry->profile, profile_caller(inquiry->profile, at));
            sites_add(&sites, (struct site){source, context->call_line, at, costs[at]}, costs);
        }
    }
    return sites_finish(&sites);
}

/* The body of the region that ends at this wait, or else the function that holds the wait. */
static uint32_t find_awaited(const struct inquiry *inquiry, uint32_t wait, const double *blame)
{
    const struct db_context *contexts = inquiry->db->contexts.at;
    uint32_t parent = contexts[wait].parent, best = DATABASE_NONE;
    for (uint32_t at = parent + 1; at < contexts[parent].end; at = contexts[at].end)
        if (contexts[at].call_line == contexts[wait].call_line &&
            context_is_frame(inquiry->db, at) &&
            blame[at] > (best == DATABASE_NONE ? 0 : blame[best]))
            best = at;
    uint32_t frame = inquiry->profile->frame[parent];
    if (best != DATABASE_NONE && context_scope(inquiry->db, best)->module)
        return best;
    for (uint32_t at = frame; at != DATABASE_NONE; at = profile_caller(inquiry->profile, at))
        if (name_is_openmp_body(context_name(inquiry->db, at)))
            return at;
    return frame;
}

/* On a noisy machine even work is awaited too, so there the threads' own costs must differ. */
static bool has_uneven_work(const struct inquiry *inquiry, uint32_t context)
{
    const struct database *db = inquiry->db;
    double sum = 0, longest = 0, most = 0;
    for (size_t t = 0; t < db->threads.count; t++) {
        const struct db_thread *thread = &db->threads.at[t];
        double work = 0;
        for (size_t i = 0; i < thread->value_count; i++) {
            const struct db_value *value = &db->values.at[thread->first_value + i];
            if (value->metric == inquiry->profile->metric && value->context >= context &&
                value->context < db->contexts.at[context].end && !inquiry->waiting[value->context])
                work += value->value;
        }
        sum += work;
        most = fmax(most, work);
        if (t + 1 == db->threads.count || db->threads.at[t + 1].process != thread->process) {
            longest += most * inquiry->times.threads;
            most = 0;
        }
    }
    return longest - sum > LEAST_UNEVEN_WORK * longest &&
           longest - sum > LEAST_SHARE * inquiry->profile->total;
}

static void add_stragglers(const struct inquiry *inquiry, struct site site, const double *idle,
                           const double *blame)
{
    const struct database *db = inquiry->db;
    uint32_t awaited = find_awaited(inquiry, site.context, blame);
    /* Waiting that no work explains is the cost of the barrier itself. */
    if (blame[awaited] < idle[site.context] / 2 ||
        (inquiry_may_be_noise(inquiry, site.seconds) && !has_uneven_work(inquiry, awaited)))
        return;
    uint32_t cause = inquiry_find_cause(db, blame, awaited);
    /* GCC may give the call that opens a region the line before the directive. */
    struct label where = name_wait(inquiry->profile, site.context);
    if (db->contexts.at[awaited].parent == db->contexts.at[site.context].parent &&
        strstr(context_name(db, awaited), OPENMP_BODY_MARK))
        where = label_format("at %s", label_place(db, awaited, PLACE_WIDTH).text);
    bool for_tasks = strcmp(context_name(db, site.context), "<omp task wait>") == 0;
    inquiry_give_evidence(
        findings_add(inquiry->list, "uneven-threads", site.seconds,
                     "%s is waiting %s %s, for threads that are still in %s. %s",
                     inquiry_name_loss(inquiry, site.seconds).text,
                     for_tasks ? "for tasks" : "in the barrier", where.text,
                     inquiry_name_cause(inquiry->profile, awaited, cause).text,
                     for_tasks ? "Make more tasks, or smaller ones."
                               : "Share the work more evenly, as with schedule(dynamic)."),
        db, METRIC_OMP_IDLE, site.context, cause);
}

static void find_stragglers(const struct inquiry *inquiry, const double *idle)
{
    const struct database *db = inquiry->db;
    const double *all = openmp_costs(db, METRIC_OMP_BLAME);
    const double *serial = openmp_costs(db, METRIC_OMP_SERIAL);
    double *blame = alloc_zeroed(db->contexts.count, sizeof *blame);
    for (size_t at = 0; all && at < db->contexts.count; at++)
        blame[at] = all[at] - (serial ? serial[at] : 0);
    site_list sites = find_waits(inquiry, idle);
    for (size_t i = 0; i < sites.count && inquiry_matters(inquiry, sites.at[i].seconds); i++)
        add_stragglers(inquiry, sites.at[i], idle, blame);
    vec_free(&sites);
    free(blame);
}

/* The function that waits is, as a rule, the one that holds. Failing that, the whole tree. */
static uint32_t find_holder(const struct inquiry *inquiry, uint32_t wait, const double *blame)
{
    const struct database *db = inquiry->db;
    uint32_t root = inquiry_heaviest(db, blame, 0, (uint32_t)db->contexts.count);
    uint32_t frame = profile_caller(inquiry->profile, wait);
    while (root != DATABASE_NONE && frame != DATABASE_NONE && blame[frame] < blame[root] / 2)
        frame = profile_caller(inquiry->profile, frame);
    return root == DATABASE_NONE || frame == DATABASE_NONE ? root : frame;
}

static void find_contention(const struct inquiry *inquiry, const double *wait, const double *blame)
{
    const struct database *db = inquiry->db;
    double seconds = inquiry->times.lock_wait;
    double running = inquiry->profile->total * profile_seconds_per_unit(inquiry->profile);
    if (!inquiry_matters(inquiry, seconds) || seconds < LEAST_SHARE * running)
        return;
    site_list sites = find_waits(inquiry, wait);
    uint32_t top = sites.count ? find_holder(inquiry, sites.at[0].context, blame) : DATABASE_NONE;
    if (top != DATABASE_NONE) {
        uint32_t cause = inquiry_find_cause(db, blame, top);
        struct label holder = label_format(", while the holder is mostly in %s",
                                           inquiry_name_cause(inquiry->profile, top, cause).text);
        inquiry_give_evidence(
            findings_add(inquiry->list, "contended-lock", seconds,
                         "%s is waiting for locks, %s of it %s%s. Hold the lock for less "
                         "time, or split it.",
                         inquiry_name_loss(inquiry, seconds).text,
                         label_percent(sites.at[0].seconds, seconds).text,
                         name_wait(inquiry->profile, sites.at[0].context).text,
                         context_scope(db, cause)->module ? holder.text : ""),
            db, METRIC_LOCK_WAIT, sites.at[0].context, cause);
    }
    vec_free(&sites);
}

void find_openmp(findings *list, const struct profile *profile)
{
    const struct database *db = profile->db;
    const double *idle = openmp_costs(db, METRIC_OMP_IDLE);
    const double *wait = openmp_costs(db, METRIC_LOCK_WAIT);
    const double *blame = openmp_costs(db, METRIC_LOCK_BLAME);
    if (!idle && !wait)
        return;
    struct inquiry inquiry = {list, profile, db, openmp_times(db),
                              openmp_waiting_contexts(profile)};
    if (idle && inquiry.times.teams) {
        find_serial_code(&inquiry, idle);
        find_stragglers(&inquiry, idle);
    }
    if (wait && blame)
        find_contention(&inquiry, wait, blame);
    free(inquiry.waiting);
}
