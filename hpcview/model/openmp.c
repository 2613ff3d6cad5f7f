/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/openmp.h"

#include <string.h>

#include "hpcview/model/health.h"
#include "hpcview/model/selection.h"
#include "lib/base/text.h"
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
    struct health health = health_read(db);
    for (size_t p = 0; p < db->processes.count; p++) {
        const struct process_health *process = &health.processes[p];
        if (!process->team || !selection_has_process(db, p))
            continue;
        times.teams++;
        times.threads += process->team;
        times.seconds += process->team * (double)db->processes.at[p].elapsed_ns / 1e9;
        times.unstarted += (process->team - 1) * process->team_start_seconds;
    }
    health_free(&health);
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
    if (scope->module || !text_starts_with(name, "<omp ") || strcmp(name, "<omp overhead>") == 0)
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
