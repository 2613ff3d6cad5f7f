/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/waiting.h"

#include <string.h>

#include "lib/measurement/measurement.h"

static bool is_waiting_placeholder(const char *name)
{
    static const enum placeholder waits[] = {PLACEHOLDER_OMP_IDLE,      PLACEHOLDER_OMP_BARRIER,
                                             PLACEHOLDER_OMP_TASK_WAIT, PLACEHOLDER_OMP_MUTEX_WAIT,
                                             PLACEHOLDER_MUTEX_WAIT,    PLACEHOLDER_QUEUED};
    for (size_t i = 0; i < COUNT_OF(waits); i++)
        if (!strcmp(name, measurement_placeholder_name(waits[i])))
            return true;
    return false;
}

bool *waiting_scopes(const struct database *db)
{
    bool *waits = alloc_zeroed(db->scopes.count, sizeof *waits);
    for (size_t i = 0; i < db->scopes.count; i++) {
        const struct db_scope *scope = &db->scopes.at[i];
        waits[i] = scope_is_mpi(db, scope) ||
                   (!scope->module && is_waiting_placeholder(database_text(db, scope->name)));
    }
    return waits;
}

bool *waiting_contexts(const struct profile *profile)
{
    const struct database *db = profile->db;
    if (metric_is_waiting(db, profile->metric))
        return alloc_zeroed(db->contexts.count, sizeof(bool));
    bool *scopes = waiting_scopes(db), *waits = contexts_within(db, scopes);
    free(scopes);
    return waits;
}
