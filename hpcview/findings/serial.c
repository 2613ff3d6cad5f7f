/* SPDX-License-Identifier: BSD-3-Clause */
/* Threads that idle while one runs serial code. */
#include <math.h>
#include <string.h>

#include "hpcview/findings/inquiry.h"
#include "lib/measurement/openmp_format.h"

/* The largest pieces of the program that hold no region, with their costs, the heaviest first. */
static site_list find_stretches(const struct inquiry *inquiry, const double *costs,
                                const double *idle)
{
    const struct database *db = inquiry->db;
    struct sites sites = {0};
    for (uint32_t at = 0; at < db->contexts.count; at++) {
        if (costs[at] > 0 && (idle[at] > 0 || context_is_plain_root(db, at)))
            continue;
        if (costs[at] > 0)
            sites_add(&sites, (struct site){profile_source(inquiry->profile, at), 0, at, costs[at]},
                      costs);
        at = db->contexts.at[at].end - 1;
    }
    return sites_finish(&sites);
}

static void add_serial(const struct inquiry *inquiry, const double *costs, const double *idle,
                       double seconds, const char *when)
{
    const struct database *db = inquiry->db;
    site_list sites = find_stretches(inquiry, costs, idle);
    uint32_t top = sites.count ? sites.at[0].context : DATABASE_NONE;
    if (sites.count && context_scope(db, top)->module) {
        uint32_t cause = inquiry_find_cause(db, costs, top);
        inquiry_give_evidence(
            findings_add(inquiry->list, "serial-code", seconds,
                         "%s is lost to serial code%s, %s of it in %s. Run that in "
                         "parallel, or shorten it.",
                         inquiry_name_loss(inquiry, seconds).text, when,
                         label_percent(fmin(sites.at[0].seconds, seconds), seconds).text,
                         inquiry_name_cause(inquiry->profile, top, cause).text),
            db, *when ? NULL : METRIC_OMP_BLAME, top, cause);
    } else if (sites.count && !inquiry_may_be_noise(inquiry, seconds)) {
        findings_add(inquiry->list, "serial-code", seconds,
                     "%s is lost while the one busy thread sleeps or does I/O. Measure with "
                     "-e REALTIME to see where.",
                     inquiry_name_loss(inquiry, seconds).text);
    }
    vec_free(&sites);
}

/* Before the first region there are no workers to take blame from, so this goes by the time of
 * lines that never ran beside one. MPI's own start-up is no fault of the program's. */
static void find_serial_start(const struct inquiry *inquiry, const double *idle)
{
    const struct database *db = inquiry->db;
    const double *blame = openmp_costs(db, METRIC_OMP_BLAME);
    double scale = profile_seconds_per_unit(inquiry->profile) * (inquiry->times.threads - 1);
    double *costs = alloc_zeroed(db->contexts.count, sizeof *costs), sum = 0;
    for (uint32_t at = 0; blame && at < db->contexts.count; at++) {
        const struct db_scope *scope = context_scope(db, at);
        bool is_other_root = db->contexts.at[at].parent == DATABASE_NONE &&
                             strcmp(context_name(db, at), "<program root>") != 0;
        if (is_other_root || inquiry->waiting[at] || scope_is_mpi(db, scope) ||
            name_is_openmp_body(context_name(db, at)))
            at = db->contexts.at[at].end - 1;
        else if (scope->kind == CONTEXT_LINE && blame[at] == 0)
            sum += costs[at] = scale * inquiry->profile->inclusive[at];
    }
    for (size_t at = db->contexts.count; at--;)
        if (db->contexts.at[at].parent != DATABASE_NONE)
            costs[db->contexts.at[at].parent] += costs[at];
    double seconds = fmin(sum, inquiry->times.unstarted);
    if (inquiry_matters(inquiry, seconds))
        add_serial(inquiry, costs, idle, seconds, " before the first parallel region");
    free(costs);
}

void find_serial_code(const struct inquiry *inquiry, const double *idle)
{
    if (inquiry_matters(inquiry, inquiry->times.unstarted))
        find_serial_start(inquiry, idle);
    if (!inquiry_matters(inquiry, inquiry->times.serial))
        return;
    double *blame = openmp_serial_blame(inquiry->db);
    add_serial(inquiry, blame, idle, inquiry->times.serial, "");
    free(blame);
}
