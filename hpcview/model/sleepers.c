/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/sleepers.h"

#include <string.h>

/* A sleeper ran for under this share of its time, and slept through most of its process's. */
static const double most_running = 0.05, least_of_process = 0.5;

static double thread_cost(const struct database *db, const struct db_thread *thread,
                          uint32_t metric)
{
    double sum = 0;
    for (size_t i = 0; i < thread->value_count; i++)
        if (db->values.at[thread->first_value + i].metric == metric)
            sum += db->values.at[thread->first_value + i].value;
    return sum;
}

bool context_is_placeholder_line(const struct database *db, uint32_t context,
                                 enum placeholder placeholder)
{
    const struct db_scope *scope = context_scope(db, context);
    return scope->kind == CONTEXT_LINE && !scope->module &&
           strcmp(database_text(db, db->scopes.at[scope->function].name),
                  measurement_placeholder_name(placeholder)) == 0;
}

static bool only_slept(const struct database *db, const struct db_thread *thread)
{
    const struct db_process *process = &db->processes.at[thread->process];
    if (process->rank >= 0 && thread->number == 0)
        return false;
    double blocked = 0, elapsed = 0, process_seconds = (double)process->elapsed_ns / 1e9;
    for (size_t i = 0; i < thread->value_count; i++) {
        const struct db_value *value = &db->values.at[thread->first_value + i];
        if (metric_is_named(db, value->metric, "blocktime"))
            blocked += value->value;
        else if (metric_is_named(db, value->metric, "realtime") &&
                 !context_is_placeholder_line(db, value->context, PLACEHOLDER_QUEUED))
            elapsed += value->value;
    }
    /* With blocked time alone, the thread's life is taken to be its process's. */
    return blocked >= (1 - most_running) * (elapsed ?: process_seconds) &&
           blocked >= least_of_process * process_seconds;
}

struct sleepers sleepers_find(bool *awake, const struct database *db, uint32_t metric)
{
    struct sleepers found = {0};
    double longest = 0;
    for (uint32_t i = 0; i < db->threads.count; i++) {
        double seconds = thread_cost(db, &db->threads.at[i], metric);
        awake[i] = !seconds || !only_slept(db, &db->threads.at[i]);
        if (awake[i])
            continue;
        found.count++;
        found.seconds += seconds;
        if (seconds > longest) {
            longest = seconds;
            found.longest = i;
        }
    }
    return found;
}
