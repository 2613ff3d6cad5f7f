/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/health.h"

#include <math.h>
#include <string.h>

#include "hpcview/model/columns.h"
#include "lib/database/import/import.h"

static bool is_named(const struct database *db, const struct db_quality *row, const char *name)
{
    return !strcmp(database_text(db, row->name), name);
}

static enum ending parse_ending(const char *text)
{
    if (!strcmp(text, "exited"))
        return ENDING_EXITED;
    if (!strcmp(text, "signalled"))
        return ENDING_SIGNALLED;
    return strcmp(text, "execed") ? ENDING_UNFINISHED : ENDING_EXECED;
}

uint32_t health_telling_frame(const struct profile *profile, uint32_t context)
{
    const struct database *db = profile->db;
    uint32_t chosen = profile->frame[context];
    for (uint32_t frame = chosen; frame != DATABASE_NONE; frame = profile_caller(profile, frame))
        if (scope_is_mpi(db, context_scope(db, frame)))
            chosen = frame;
    return chosen;
}

struct process_health *health_of_processes(const struct database *db)
{
    struct process_health *health = alloc_zeroed(db->processes.count, sizeof *health);
    for (size_t i = 0; i < db->processes.count; i++)
        health[i].last_context = DATABASE_NONE;
    for (size_t i = 0; i < db->quality.count; i++) {
        const struct db_quality *row = &db->quality.at[i];
        if (row->process == DATABASE_NONE)
            continue;
        if (is_named(db, row, "ended"))
            health[row->process].ending = parse_ending(database_text(db, row->text));
        else if (is_named(db, row, "end_code"))
            health[row->process].code = (int)fmax(fmin(row->value, INT32_MAX), INT32_MIN);
        else if (is_named(db, row, "ignored_bytes"))
            health[row->process].cut_short = row->value > 0;
    }
    for (size_t i = 0; i < db->threads.count; i++) {
        const struct db_thread *thread = &db->threads.at[i];
        struct process_health *process = &health[thread->process];
        if (process->last_context == DATABASE_NONE)
            process->last_context = thread->last_context;
    }
    return health;
}

double health_sum(const struct database *db, const char *name)
{
    double sum = 0;
    for (size_t i = 0; i < db->quality.count; i++)
        if (is_named(db, &db->quality.at[i], name))
            sum += db->quality.at[i].value;
    return sum;
}

struct queueing health_queueing(const struct database *db)
{
    struct table_rows rows = database_table(db, TABLE_PLACEMENT);
    double running = 0, queued = 0;
    for (size_t i = 0; i < rows.count; i++) {
        running += table_cell(rows, i, PLACEMENT_CPU_SECONDS).real;
        queued += table_cell(rows, i, PLACEMENT_QUEUED_SECONDS).real;
    }
    return (struct queueing){queued, queued > 0 ? queued / (running + queued) : 0};
}

text_list health_texts(const struct database *db, const char *name)
{
    text_list texts = {0};
    for (size_t i = 0; i < db->quality.count; i++)
        if (is_named(db, &db->quality.at[i], name))
            vec_push(&texts, database_text(db, db->quality.at[i].text));
    return texts;
}

const char *health_imported_version(const struct database *db)
{
    bool is_imported = db->quality.count && is_named(db, db->quality.at, QUALITY_IMPORTED);
    return is_imported ? database_text(db, db->quality.at->text) : NULL;
}

static bool names_metric(const struct database *db, const char *name, uint32_t metric)
{
    for (size_t i = 0; i < db->quality.count; i++)
        if (db->quality.at[i].text == db->metrics.at[metric].name &&
            is_named(db, &db->quality.at[i], name))
            return true;
    return false;
}

bool health_has_sums_only(const struct database *db, uint32_t metric)
{
    return names_metric(db, QUALITY_SUMS_ONLY, metric);
}

bool health_lacks_threads(const struct database *db, uint32_t metric)
{
    return health_has_sums_only(db, metric) || names_metric(db, QUALITY_THREADS_MISSING, metric);
}

bool health_has_stand_in(const struct database *db)
{
    return health_imported_version(db) && db->processes.count &&
           db->processes.at[db->processes.count - 1].rank < 0;
}
