/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/openmp.h"

#include <string.h>

#include "hpcview/model/health.h"
#include "hpcview/model/selection.h"
#include "lib/measurement/openmp_format.h"

const double *openmp_costs(const struct database *db, const char *metric)
{
    return metric_costs(db, metric_named(db, metric));
}

double *openmp_serial_blame(const struct database *db)
{
    const double *all = openmp_costs(db, METRIC_OMP_SERIAL);
    double *blame = alloc_zeroed(db->contexts.count, sizeof *blame);
    for (uint32_t context = 0; all && context < db->contexts.count; context++)
        if (all[context] == 0 || scope_is_mpi(db, context_scope(db, context)))
            context = db->contexts.at[context].end - 1;
        else if (context_scope(db, context)->kind == CONTEXT_LINE)
            blame[context] = all[context];
    for (size_t context = db->contexts.count; context--;)
        if (db->contexts.at[context].parent != DATABASE_NONE)
            blame[db->contexts.at[context].parent] += blame[context];
    return blame;
}

static double total_of(const struct database *db, const char *metric)
{
    return metric_total(db, metric_named(db, metric));
}

struct team_times openmp_times(const struct database *db)
{
    struct team_times times = {.lock_wait = total_of(db, METRIC_LOCK_WAIT)};
    struct queueing queueing = health_queueing(db);
    times.queued_seconds = queueing.seconds;
    times.queued = queueing.share;
    double threads = 0;
    for (size_t i = 0; i < db->quality.count; i++) {
        const struct db_quality *row = &db->quality.at[i];
        const char *name = database_text(db, row->name);
        if (row->process == DATABASE_NONE || !selection_has_process(db, row->process))
            continue;
        if (strcmp(name, QUALITY_OMP_THREADS) == 0) {
            threads = row->value;
            times.teams++;
            times.threads += threads;
            times.seconds += threads * (double)db->processes.at[row->process].elapsed_ns / 1e9;
        } else if (strcmp(name, QUALITY_OMP_START_NS) == 0) { /* it follows the other */
            times.unstarted += (threads - 1) * row->value / 1e9;
        }
    }
    if (!times.teams)
        return times;
    times.threads /= (double)times.teams;
    double *serial = openmp_serial_blame(db);
    for (uint32_t root = 0; root < db->contexts.count; root = db->contexts.at[root].end)
        times.serial += serial[root];
    free(serial);
    times.imbalance = total_of(db, METRIC_OMP_IDLE) - total_of(db, METRIC_OMP_SERIAL);
    return times;
}

static bool scope_is_waiting(const struct profile *profile, const struct db_scope *scope)
{
    const struct database *db = profile->db;
    const char *name = database_text(db, scope->name);
    if (scope->module || strncmp(name, "<omp ", strlen("<omp ")) != 0 ||
        strcmp(name, "<omp overhead>") == 0)
        return false;
    const char *metric = metric_name(db, profile->metric);
    return strcmp(metric, METRIC_OMP_IDLE) != 0 && strcmp(metric, METRIC_LOCK_WAIT) != 0;
}

bool context_is_waiting(const struct profile *profile, uint32_t context)
{
    return scope_is_waiting(profile, context_scope(profile->db, context));
}

bool *openmp_waiting_contexts(const struct profile *profile)
{
    const struct database *db = profile->db;
    bool *scopes = alloc_zeroed(db->scopes.count, sizeof *scopes);
    for (size_t i = 0; i < db->scopes.count; i++)
        scopes[i] = scope_is_waiting(profile, &db->scopes.at[i]);
    bool *waits = contexts_within(db, scopes);
    free(scopes);
    return waits;
}

double openmp_waiting_cost(const struct profile *profile)
{
    double sum = 0;
    for (uint32_t context = 0; context < profile->db->contexts.count; context++)
        if (context_is_waiting(profile, context)) {
            sum += profile->inclusive[context];
            context = profile->db->contexts.at[context].end - 1;
        }
    return sum;
}
