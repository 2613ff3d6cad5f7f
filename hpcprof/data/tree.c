/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/data/tree.h"

#include "lib/database/preorder.h"

#define ROOT 0
#define ITSELF DATABASE_NONE

typedef VEC(uint32_t) context_list;

static uint32_t add_scope(struct data_tree *tree, struct db_scope scope)
{
    uint32_t id = tree->first_scope + intern(&tree->scopes, scope);
    scope.function = scope.function == ITSELF ? id : scope.function;
    if (id == tree->profile->draft.scopes.count)
        vec_push(&tree->profile->draft.scopes, scope);
    return id;
}

static uint32_t add_branch(struct data_tree *tree, uint32_t parent, struct db_context like)
{
    like.parent = parent;
    like.end = 0;
    return intern(&tree->branches, like);
}

static uint32_t add_name(struct data_tree *tree, uint32_t parent, uint32_t name, uint32_t module,
                         uint64_t addr)
{
    struct db_scope scope = {addr, CONTEXT_FUNCTION, name, module, .function = ITSELF};
    return add_branch(tree, parent, (struct db_context){.scope = add_scope(tree, scope)});
}

static uint32_t add_line(struct data_tree *tree, uint32_t parent, uint32_t file, uint32_t line)
{
    const struct db_scope *outer = &tree->profile->draft.scopes.at[tree->branches.at[parent].scope];
    struct db_scope scope = {0, CONTEXT_LINE, 0, outer->module, file, line, outer->function};
    return add_branch(tree, parent, (struct db_context){.scope = add_scope(tree, scope)});
}

void data_tree_begin(struct data_tree *out, struct profile *profile)
{
    *out = (struct data_tree){
        .profile = profile,
        .first_scope = (uint32_t)profile->draft.scopes.count,
        .copy_of_context = alloc_zeroed(profile->draft.contexts.count, sizeof(uint32_t)),
    };
    add_name(out, DATABASE_NONE, profile_text(profile, DATA_OBJECTS_ROOT), 0, 0);
}

/* A function's scope, as it appears under our root. A root of call paths cannot, as viewers leave
 * it out of their other views; it has costs of its own only where all frames were start-up code. */
static uint32_t scope_to_copy(struct data_tree *tree, uint32_t function_context)
{
    struct profile *profile = tree->profile;
    const struct db_scope *function = profile_scope_of(profile, function_context);
    if (!database_names_path_root(profile_string(profile, function->name)))
        return profile->draft.contexts.at[function_context].scope;
    uint32_t name = profile_text(profile, "<no call path>");
    return add_scope(tree, (struct db_scope){0, CONTEXT_FUNCTION, name, .function = ITSELF});
}

/* The path's own root is left out, unless there is nothing else. */
static uint32_t copy_path(struct data_tree *tree, uint32_t context)
{
    const struct db_context *contexts = tree->profile->draft.contexts.at;
    if (contexts[context].parent == DATABASE_NONE)
        return add_branch(tree, ROOT, (struct db_context){.scope = scope_to_copy(tree, context)});
    context_list pending = {0};
    for (; contexts[context].parent != DATABASE_NONE && !tree->copy_of_context[context];
         context = contexts[context].parent)
        vec_push(&pending, context);
    uint32_t branch = tree->copy_of_context[context] ? tree->copy_of_context[context] - 1 : ROOT;
    while (pending.count) {
        context = pending.at[--pending.count];
        branch = add_branch(tree, branch, contexts[context]);
        tree->copy_of_context[context] = branch + 1;
    }
    vec_free(&pending);
    return branch;
}

uint32_t data_tree_add_object(struct data_tree *tree, const struct object_key *key)
{
    struct profile *profile = tree->profile;
    if (!key)
        return add_line(tree, add_name(tree, ROOT, profile_text(profile, "<unattributed>"), 0, 0),
                        0, 0);
    if (key->context != DATABASE_NONE)
        return add_line(tree, copy_path(tree, key->context), key->file, key->line);
    const char *group = key->kind == DATA_STATIC ? "<static variables>" : "<stacks>";
    uint32_t parent = add_name(tree, ROOT, profile_text(profile, group), 0, 0);
    return add_line(tree, add_name(tree, parent, key->name, key->module, key->detail), 0, 0);
}

uint32_t data_tree_add_use(struct data_tree *tree, uint32_t object_branch, uint32_t line_context)
{
    const struct profile *profile = tree->profile;
    const struct db_context *contexts = profile->draft.contexts.at;
    context_list pending = {0};
    uint32_t context = line_context;
    for (; profile_scope_of(profile, context)->kind != CONTEXT_FUNCTION;
         context = contexts[context].parent)
        vec_push(&pending, context);
    struct db_context object = tree->branches.at[object_branch];
    uint32_t scope = scope_to_copy(tree, context);
    const struct db_scope *line = &profile->draft.scopes.at[object.scope];
    uint32_t branch = add_branch(
        tree, object.parent,
        (struct db_context){.scope = scope, .call_file = line->file, .call_line = line->line});
    if (scope != contexts[context].scope) {
        vec_free(&pending);
        return add_line(tree, branch, 0, 0);
    }
    while (pending.count)
        branch = add_branch(tree, branch, contexts[pending.at[--pending.count]]);
    vec_free(&pending);
    return branch;
}

void data_tree_finish(struct data_tree *tree)
{
    struct profile *profile = tree->profile;
    size_t count = tree->branches.count;
    uint32_t first = (uint32_t)profile->draft.contexts.count;
    uint32_t *parents = alloc_zeroed(count, sizeof *parents);
    tree->position = alloc_zeroed(count, sizeof *tree->position);
    for (uint32_t i = 0; i < count; i++)
        parents[i] = tree->branches.at[i].parent;
    struct preorder order = preorder_number(parents, NULL, count);
    vec_reserve(&profile->draft.contexts, first + count);
    profile->draft.contexts.count += count;
    for (size_t i = 0; i < count; i++) {
        struct db_context context = tree->branches.at[i];
        tree->position[i] = first + order.position[i];
        context.parent = i == ROOT ? DATABASE_NONE : tree->position[context.parent];
        context.end = tree->position[i] + order.subtree_size[i];
        profile->draft.contexts.at[tree->position[i]] = context;
    }
    preorder_free(&order);
    free(parents);
}

void data_tree_free(struct data_tree *tree)
{
    intern_free(&tree->branches);
    intern_free(&tree->scopes);
    free(tree->copy_of_context);
    free(tree->position);
}
