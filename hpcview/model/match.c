/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/match.h"

#include "lib/base/files.h"
#include "lib/measurement/openmp_format.h"

static bool is_program(const struct database *db, const char *module)
{
    return db->processes.count && !strcmp(module, database_text(db, db->processes.at[0].name));
}

/* Addresses change with each build, so a module's code without names is one function. */
static char *name_by_module(const struct database *db, const struct db_scope *scope)
{
    const char *module = path_base(database_text(db, scope->module));
    if (is_program(db, module))
        return alloc_text(UNKNOWN_PROCEDURE " [the program]");
    const char *suffix = strstr(module, ".so.");
    size_t length = suffix ? suffix - module + strlen(".so") : strlen(module);
    return alloc_format(*module == '[' ? "%s %.*s" : "%s [%.*s]", UNKNOWN_PROCEDURE, (int)length,
                        module);
}

/* Clones and OpenMP regions count as the function that they were made from. */
static uint32_t lasting_name(struct match *match, const struct database *db,
                             const struct db_scope *scope)
{
    static const char *const marks[] = {
        OPENMP_BODY_MARK, "._omp_fn", ".omp_outlined", ".omp_task_entry", " [clone ", ".constprop.",
        ".isra.",         ".part.",   ".cold",         ".lto_priv.",      ".llvm."};
    char *name = scope_is_unnamed(db, scope) ? name_by_module(db, scope)
                                             : alloc_text(database_text(db, scope->name));
    for (size_t i = 0; strpbrk(name, " .") && i < COUNT_OF(marks); i++) {
        char *mark = strstr(name, marks[i]);
        if (mark && mark > name)
            *mark = '\0';
    }
    uint32_t text = strtab_add(&match->texts, name);
    free(name);
    return text;
}

static uint32_t file_name(struct match *match, const struct database *db,
                          const struct db_scope *scope)
{
    return strtab_add(&match->texts, path_base(database_text(db, scope->file)));
}

void match_survey(struct match *match, const struct database *db)
{
    INTERNED(uint32_t) names = {0};
    VEC(uint32_t) files = {0};
    vec_reserve(&files, 1);
    for (uint32_t i = 0; i < db->scopes.count; i++) {
        const struct db_scope *scope = &db->scopes.at[i];
        if (scope->function != i || !scope->file || scope_is_unnamed(db, scope))
            continue;
        uint32_t name = lasting_name(match, db, scope), file = file_name(match, db, scope);
        uint32_t position = intern(&names, name);
        if (position >= files.count)
            vec_push(&files, file);
        else if (files.at[position] != file)
            intern(&match->shared_names, name);
    }
    intern_free(&names);
    vec_free(&files);
}

static uint32_t add_function(struct match *match, struct function_key key)
{
    uint32_t function = intern(&match->functions, key);
    if (function == match->function_places.count)
        vec_push(&match->function_places, (struct source_place){0});
    return function;
}

uint32_t match_name(struct match *match, const char *name)
{
    return add_function(match, (struct function_key){strtab_add(&match->texts, name), 0});
}

/* By scope, the function that it is or lies in. */
static uint32_t *match_scopes(struct match *match, const struct database *db)
{
    uint32_t *functions = alloc_zeroed(db->scopes.count, sizeof *functions);
    for (uint32_t i = 0; i < db->scopes.count; i++) {
        const struct db_scope *scope = &db->scopes.at[i];
        if (scope->function != i)
            continue;
        struct function_key key = {lasting_name(match, db, scope), 0};
        if (intern_find(&match->shared_names, &key.name) != INTERN_ABSENT)
            key.file = file_name(match, db, scope);
        functions[i] = add_function(match, key);
    }
    for (uint32_t i = 0; i < db->scopes.count; i++)
        functions[i] = functions[db->scopes.at[i].function];
    return functions;
}

/* By function, its first line in this database. */
static uint32_t *place_functions(struct match *match, const struct database *db,
                                 const uint32_t *functions)
{
    uint32_t *starts = alloc_zeroed(match->functions.count, sizeof *starts);
    for (uint32_t i = 0; i < db->scopes.count; i++) {
        const struct db_scope *scope = &db->scopes.at[i];
        uint32_t *start = &starts[functions[i]];
        if (scope->function == i && scope->file && scope->line &&
            (!*start || scope->line < *start)) {
            *start = scope->line;
            match->function_places.at[functions[i]] =
                (struct source_place){database_text(db, scope->file), scope->line};
        }
    }
    return starts;
}

/* Of a line, itself; of a frame, its call. */
static struct source_place place_of(const struct database *db, uint32_t context)
{
    const struct db_context *call = &db->contexts.at[context];
    const struct db_scope *scope = context_scope(db, context);
    bool is_frame = context_is_frame(db, context);
    uint32_t file = is_frame ? call->call_file : scope->file;
    uint32_t line = is_frame ? call->call_line : scope->line;
    return (struct source_place){file && line ? database_text(db, file) : NULL, line};
}

static uint32_t add_line(struct match *match, struct line_key key, struct source_place place)
{
    uint32_t line = intern(&match->lines, key);
    if (line == match->line_places.count)
        vec_push(&match->line_places, place);
    match->line_places.at[line] = place;
    return line;
}

struct matched *match_contexts(struct match *match, const struct database *db, const double *costs)
{
    uint32_t *functions = match_scopes(match, db), *starts = place_functions(match, db, functions);
    struct matched *all = alloc_zeroed(db->contexts.count, sizeof *all);
    uint32_t *placed = alloc_zeroed(db->contexts.count, sizeof *placed); /* nearest with a place */
    for (uint32_t context = 0; context < db->contexts.count; context++) {
        uint32_t parent = db->contexts.at[context].parent;
        uint32_t function = functions[db->contexts.at[context].scope];
        bool is_root = parent == DATABASE_NONE;
        uint32_t path = is_root ? DATABASE_NONE : all[parent].path;
        if (is_root || all[parent].function != function)
            path = intern(&match->paths, (struct path_key){path, function});
        all[context] = (struct matched){function, path, DATABASE_NONE};

        uint32_t at = is_root                      ? DATABASE_NONE
                      : place_of(db, context).file ? context
                                                   : placed[parent];
        placed[context] = at;
        if (at == DATABASE_NONE || !costs[context])
            continue;
        uint32_t holder = all[db->contexts.at[at].parent].function;
        struct source_place place = place_of(db, at);
        all[context].line = add_line(
            match, (struct line_key){function, holder, place.line - starts[holder]}, place);
    }
    free(placed);
    free(starts);
    free(functions);
    return all;
}

void match_free(struct match *match)
{
    strtab_free(&match->texts);
    intern_free(&match->shared_names);
    intern_free(&match->functions);
    intern_free(&match->paths);
    intern_free(&match->lines);
    vec_free(&match->function_places);
    vec_free(&match->line_places);
}
