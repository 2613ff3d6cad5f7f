/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/export/paths.h"

#include "lib/base/files.h"

static uint32_t add_function(struct paths *paths, uint32_t context)
{
    uint32_t source = profile_source(paths->profile, context);
    if (!paths->function_plus_one[source]) {
        paths->function_plus_one[source] = intern(&paths->functions, source) + 1;
        uint32_t module = intern(&paths->modules, paths->profile->db->scopes.at[source].module);
        vec_push(&paths->module_of, module);
    }
    return paths->function_plus_one[source] - 1;
}

/* The stack that stands at that place in the frame `holder`. */
static uint32_t add_stack(struct paths *paths, uint32_t holder, uint32_t file, uint32_t line)
{
    const struct db_scope *scope = context_scope(paths->profile->db, holder);
    uint32_t caller = paths->stack_of[holder];
    struct path_frame frame = {add_function(paths, holder), 0, DATABASE_NONE};
    if (paths->has_lines && file == scope->file)
        frame.line = line;
    if (paths->has_lines && scope->kind == CONTEXT_INLINE && caller != DATABASE_NONE)
        frame.host = paths->stacks.at[caller].frame;
    uint32_t number = intern(&paths->frames, frame);
    return intern(&paths->stacks, (struct path_stack){caller, number});
}

void paths_add_metric(struct paths *paths, uint32_t metric)
{
    const struct profile *profile = paths->profile;
    const struct database *db = profile->db;
    for (uint32_t context = 0; context < db->contexts.count; context++) {
        if (!metric_costs(db, metric)[context])
            continue;
        const struct db_scope *scope = context_scope(db, context);
        const struct db_context *call = &db->contexts.at[context];
        uint32_t caller = profile_caller(profile, context);
        if (scope->kind == CONTEXT_LINE)
            paths->stack_of[context] =
                add_stack(paths, profile->frame[context], scope->file, scope->line);
        else if (scope->kind != CONTEXT_LOOP && caller != DATABASE_NONE &&
                 !context_is_plain_root(db, caller))
            paths->stack_of[context] = add_stack(paths, caller, call->call_file, call->call_line);
    }
}

uint32_t paths_of_sample(struct paths *paths, uint32_t line)
{
    if (paths->stack_of[line] != DATABASE_NONE)
        return paths->stack_of[line];
    return add_stack(paths, paths->profile->frame[line], 0, 0);
}

static void add_program(struct paths *paths)
{
    const struct database *db = paths->profile->db;
    for (size_t i = 0; db->processes.count && !paths->modules.count && i < db->scopes.count; i++)
        if (!strcmp(path_base(database_text(db, db->scopes.at[i].module)),
                    database_text(db, db->processes.at[0].name)))
            intern(&paths->modules, db->scopes.at[i].module);
}

void paths_init(struct paths *out, const struct profile *profile, bool has_lines)
{
    const struct database *db = profile->db;
    *out = (struct paths){
        .profile = profile,
        .has_lines = has_lines,
        .function_plus_one = alloc_zeroed(db->scopes.count, sizeof *out->function_plus_one),
        .stack_of = alloc_zeroed(db->contexts.count, sizeof *out->stack_of),
    };
    for (size_t context = 0; context < db->contexts.count; context++)
        out->stack_of[context] = DATABASE_NONE;
    add_program(out);
    paths_add_metric(out, profile->metric);
}

void paths_free(struct paths *paths)
{
    intern_free(&paths->functions);
    intern_free(&paths->modules);
    intern_free(&paths->frames);
    intern_free(&paths->stacks);
    vec_free(&paths->module_of);
    free(paths->function_plus_one);
    free(paths->stack_of);
}

void paths_list_frames(frame_list *list, const struct paths *paths, uint32_t stack, uint64_t base)
{
    list->count = 0;
    for (; stack != DATABASE_NONE; stack = paths->stacks.at[stack].caller)
        vec_push(list, base + paths->stacks.at[stack].frame);
    for (size_t i = 0; i < list->count / 2; i++) {
        uint64_t inner = list->at[i];
        list->at[i] = list->at[list->count - 1 - i];
        list->at[list->count - 1 - i] = inner;
    }
}
