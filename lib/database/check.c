/* SPDX-License-Identifier: BSD-3-Clause */
/* check.c - proves what database.h promises, in one pass over each array, so that no user of a
 * database has to doubt an index. */
#include <math.h>

#include "lib/base/alloc.h"
#include "lib/database/format.h"
#include "lib/database/tables.h"
#include "lib/database/values.h"

static bool is_text(const struct database *db, uint32_t offset)
{
    return offset < db->strings.count;
}

static bool is_amount(double value)
{
    return isfinite(value) && value >= 0;
}

static bool is_procedure(uint32_t kind)
{
    return kind == CONTEXT_FUNCTION || kind == CONTEXT_INLINE;
}

static uint32_t kind_of(const struct database *db, size_t context)
{
    return db->scopes.at[db->contexts.at[context].scope].kind;
}

static bool metric_is_sound(const struct database *db, size_t i)
{
    const struct db_metric *metric = &db->metrics.at[i];
    return is_text(db, metric->name) && is_text(db, metric->title) && is_text(db, metric->unit) &&
           is_amount(metric->asked_hz);
}

static bool scope_is_sound(const struct database *db, size_t i)
{
    const struct db_scope *scope = &db->scopes.at[i];
    return scope->kind <= CONTEXT_LINE && is_text(db, scope->name) && is_text(db, scope->module) &&
           is_text(db, scope->file) && scope->function < db->scopes.count &&
           is_procedure(db->scopes.at[scope->function].kind) &&
           (!is_procedure(scope->kind) || scope->function == i);
}

/* The innermost context before `i` whose subtree reaches it. Each context is left once, so all
 * calls together take linear time. */
static uint32_t open_context(const struct database *db, size_t i)
{
    uint32_t open = i ? (uint32_t)i - 1 : DATABASE_NONE;
    while (open != DATABASE_NONE && db->contexts.at[open].end <= i)
        open = db->contexts.at[open].parent;
    return open;
}

static bool context_is_sound(const struct database *db, size_t i)
{
    const struct db_context *context = &db->contexts.at[i];
    if (context->scope >= db->scopes.count || !is_text(db, context->call_file) ||
        context->end <= i || context->parent != open_context(db, i))
        return false;
    if (context->parent == DATABASE_NONE)
        return kind_of(db, i) == CONTEXT_FUNCTION && context->end <= db->contexts.count;
    return context->end <= db->contexts.at[context->parent].end &&
           kind_of(db, context->parent) != CONTEXT_LINE;
}

static bool process_is_sound(const struct database *db, size_t i)
{
    const struct db_process *process = &db->processes.at[i];
    return process->rank >= -1 && process->rank < (int64_t)db->world_size &&
           (i == 0 || (uint32_t)process[-1].rank <= (uint32_t)process->rank) &&
           is_text(db, process->name) && is_text(db, process->host) &&
           is_text(db, process->command);
}

static bool thread_is_sound(const struct database *db, size_t i)
{
    const struct db_thread *thread = &db->threads.at[i];
    return thread->process < db->processes.count &&
           (i == 0 || thread[-1].process <= thread->process) && is_text(db, thread->name) &&
           (thread->last_context == DATABASE_NONE || thread->last_context < db->contexts.count);
}

static bool quality_is_sound(const struct database *db, size_t i)
{
    const struct db_quality *row = &db->quality.at[i];
    return (row->process == DATABASE_NONE || row->process < db->processes.count) &&
           is_text(db, row->name) && is_text(db, row->text) && isfinite(row->value);
}

static bool source_is_sound(const struct database *db, size_t i)
{
    const struct db_source *source = &db->sources.at[i];
    return is_text(db, source->file) && is_text(db, source->copy) &&
           (i == 0 || source[-1].file < source->file);
}

static bool total_is_sound(const struct database *db, size_t i)
{
    return is_amount(db->inclusive.at[i]);
}

/* Inlined, so that the test of each item is too. */
__attribute__((always_inline)) static inline bool
all_sound(const struct database *db, size_t count,
          bool (*is_sound)(const struct database *, size_t), const char *what, struct error *err)
{
    for (size_t i = 0; i < count; i++)
        if (!is_sound(db, i)) {
            error_set(err, "%s %zu is impossible", what, i);
            return false;
        }
    return true;
}

static bool counts_are_sound(const struct database *db)
{
    const size_t counts[] = {db->strings.count,  db->metrics.count,   db->scopes.count,
                             db->contexts.count, db->processes.count, db->threads.count};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (counts[i] >= DATABASE_NONE)
            return false;
    if (db->timelines.count && db->timelines.count != db->threads.count)
        return false;
    return db->inclusive.count == db->metrics.count * db->contexts.count;
}

int database_check_index(const struct database *db, struct error *err)
{
    if (!counts_are_sound(db))
        return error_set(err, "the sizes of its sections disagree");
    if (!db->strings.count || db->strings.at[0] || db->strings.at[db->strings.count - 1])
        return error_set(err, "its strings have no end");
    if (!is_text(db, db->title) || !is_text(db, db->run_id))
        return error_set(err, "its summary is impossible");
    bool sound = all_sound(db, db->metrics.count, metric_is_sound, "metric", err) &&
                 all_sound(db, db->scopes.count, scope_is_sound, "scope", err) &&
                 all_sound(db, db->contexts.count, context_is_sound, "context", err) &&
                 all_sound(db, db->processes.count, process_is_sound, "process", err) &&
                 all_sound(db, db->threads.count, thread_is_sound, "thread", err) &&
                 all_sound(db, db->quality.count, quality_is_sound, "quality row", err) &&
                 all_sound(db, db->sources.count, source_is_sound, "source file", err) &&
                 all_sound(db, db->tables.count, database_table_is_sound, "table", err) &&
                 all_sound(db, db->inclusive.count, total_is_sound, "total", err);
    return sound ? 0 : -1;
}

uint64_t *database_mark_lines(const struct database *db)
{
    uint64_t *lines = alloc_zeroed(db->contexts.count / 64 + 1, sizeof *lines);
    for (size_t i = 0; i < db->contexts.count; i++)
        lines[i / 64] |= (uint64_t)(kind_of(db, i) == CONTEXT_LINE) << i % 64;
    return lines;
}

static bool values_are_sound(const struct database *db, const uint64_t *lines, size_t thread)
{
    const struct db_value *values = db->values.at + db->threads.at[thread].first_value;
    uint64_t least_key = 0;
    for (size_t i = 0; i < db->threads.at[thread].value_count; i++) {
        uint64_t key = value_key(&values[i]);
        if (key < least_key || values[i].context >= db->contexts.count ||
            values[i].metric >= db->metrics.count || !is_amount(values[i].value) ||
            !is_marked(lines, values[i].context))
            return false;
        least_key = key + 1;
    }
    return true;
}

int database_check_values(const struct database *db, struct error *err)
{
    uint64_t used = 0;
    for (size_t i = 0; i < db->threads.count; i++) {
        const struct db_thread *thread = &db->threads.at[i];
        if (thread->first_value != used || thread->value_count > db->values.count - used)
            return error_set(err, "cut short");
        used += thread->value_count;
    }
    if (used != db->values.count)
        return error_set(err, "too long");
    const uint64_t *lines = db->files ? db->files->lines : NULL;
    uint64_t *own_lines = lines ? NULL : database_mark_lines(db);
    size_t thread = 0;
    while (thread < db->threads.count && values_are_sound(db, lines ?: own_lines, thread))
        thread++;
    free(own_lines);
    return thread < db->threads.count
               ? error_set(err, "a value of thread %zu is impossible", thread)
               : 0;
}
