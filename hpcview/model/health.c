/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/health.h"

#include <math.h>
#include <string.h>

#include "hpcview/model/columns.h"
#include "lib/database/import/import.h"
#include "lib/measurement/openmp_format.h"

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

enum fact {
    FACT_ENDED,
    FACT_CODE,
    FACT_IGNORED_BYTES,
    FACT_STOPPED,
    FACT_TEAM,
    FACT_TEAM_START,
    FACT_OTHER
};

static enum fact find_fact(const struct database *db, const struct db_quality *row)
{
    static const char *const names[FACT_OTHER] = {
        "ended",      "end_code",          "ignored_bytes",
        "stopped_ns", QUALITY_OMP_THREADS, QUALITY_OMP_START_NS};
    enum fact fact = 0;
    while (fact < FACT_OTHER && !is_named(db, row, names[fact]))
        fact++;
    return fact;
}

static void note_fact(struct process_health *process, const struct database *db,
                      const struct db_quality *row, enum fact fact)
{
    if (fact == FACT_ENDED)
        process->ending = parse_ending(database_text(db, row->text));
    else if (fact == FACT_CODE)
        process->code = (int)fmax(fmin(row->value, INT32_MAX), INT32_MIN);
    else if (fact == FACT_IGNORED_BYTES)
        process->cut_short = row->value > 0;
    else if (fact == FACT_STOPPED)
        process->stopped_seconds += row->value / 1e9;
    else if (fact == FACT_TEAM)
        process->team = row->value;
    else if (fact == FACT_TEAM_START)
        process->team_start_seconds = row->value / 1e9;
}

static void read_rows(struct health *health)
{
    const struct database *db = health->db;
    VEC(enum fact) facts = {0}; /* as the names */
    for (size_t i = 0, id = 0; i < db->quality.count; i++) {
        const struct db_quality *row = &db->quality.at[i];
        /* Processes mostly have the same rows in the same order. */
        if (++id >= health->names.count || health->names.at[id] != row->name)
            id = intern(&health->names, row->name);
        if (id >= facts.count) {
            vec_push(&facts, find_fact(db, row));
            vec_push(&health->sums, 0);
        }
        health->sums.at[id] += row->value;
        if (row->text && facts.at[id] != FACT_ENDED)
            vec_push(&health->texts, *row);
        if (row->process != DATABASE_NONE)
            note_fact(&health->processes[row->process], db, row, facts.at[id]);
    }
    vec_free(&facts);
}

struct health health_read(const struct database *db)
{
    struct health health = {db, .processes =
                                    alloc_zeroed(db->processes.count, sizeof *health.processes)};
    read_rows(&health);
    for (size_t i = 0; i < db->processes.count; i++)
        health.processes[i].last_context = DATABASE_NONE;
    for (size_t i = 0; i < db->threads.count; i++) {
        struct process_health *process = &health.processes[db->threads.at[i].process];
        if (process->last_context == DATABASE_NONE)
            process->last_context = db->threads.at[i].last_context;
    }
    return health;
}

void health_free(struct health *health)
{
    free(health->processes);
    intern_free(&health->names);
    vec_free(&health->sums);
    vec_free(&health->texts);
}

double health_sum(const struct health *health, const char *name)
{
    double sum = 0;
    for (size_t i = 0; i < health->names.count; i++)
        if (!strcmp(database_text(health->db, health->names.at[i]), name))
            sum += health->sums.at[i];
    return sum;
}

double health_cpu_seconds(const struct health *health)
{
    return health_sum(health, "cpu_user_seconds") + health_sum(health, "cpu_system_seconds");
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

text_list health_texts(const struct health *health, const char *name)
{
    text_list texts = {0};
    for (size_t i = 0; i < health->texts.count; i++)
        if (is_named(health->db, &health->texts.at[i], name))
            vec_push(&texts, database_text(health->db, health->texts.at[i].text));
    return texts;
}

const char *health_imported_version(const struct database *db)
{
    bool is_imported = db->quality.count && is_named(db, db->quality.at, QUALITY_IMPORTED);
    return is_imported ? database_text(db, db->quality.at->text) : NULL;
}

static bool names_metric(const struct database *db, const char *name, uint32_t metric)
{
    size_t count = health_imported_version(db) ? db->quality.count : 0;
    for (size_t i = 0; i < count; i++)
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
