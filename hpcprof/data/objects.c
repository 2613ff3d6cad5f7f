/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/data/objects.h"

#include "hpcprof/data/tree.h"
#include "hpcprof/data/variables.h"
#include "lib/base/files.h"
#include "lib/base/text.h"

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (text_starts_with(text, *prefixes))
            return true;
    return false;
}

static bool ends_with_any(const char *text, const char *const *suffixes)
{
    for (size_t length = strlen(text); *suffixes; suffixes++)
        if (length >= strlen(*suffixes) &&
            strcasecmp(text + length - strlen(*suffixes), *suffixes) == 0)
            return true;
    return false;
}

/* Whether the function allocates on its caller's behalf. */
static bool is_wrapper(const struct profile *profile, const struct db_scope *function)
{
    static const char *const libraries[] = {
        "libc.so",     "libc-2.",  "ld-linux",  "libstdc++",   "libc++",
        "libgfortran", "libflang", "libifcore", "libjemalloc", "libtcmalloc",
        "libmimalloc", "libnuma",  NULL};
    static const char *const names[] = {
        "std::", "__gnu_cxx::", "operator new", "Eigen::", "boost::", "_gfortran_", NULL};
    static const char *const endings[] = {"malloc", "calloc", "realloc", "memalign", NULL};
    const char *name = profile_string(profile, function->name);
    return starts_with_any(path_base(profile_string(profile, function->module)), libraries) ||
           starts_with_any(name, names) || ends_with_any(name, endings) ||
           strstr(profile_string(profile, function->file), "/include/c++/");
}

static const struct db_scope *function_of(const struct profile *profile, uint32_t context)
{
    return &profile->draft.scopes.at[profile_scope_of(profile, context)->function];
}

/* Goes outwards past wrappers, unless there is nothing else. */
static struct object_key allocation_key(const struct profile *profile, uint32_t line_context)
{
    const struct db_context *contexts = profile->draft.contexts.at;
    const struct db_scope *line = profile_scope_of(profile, line_context);
    struct object_key innermost = {
        .context = contexts[line_context].parent, .file = line->file, .line = line->line};
    struct object_key key = innermost;
    while (key.context != DATABASE_NONE && is_wrapper(profile, function_of(profile, key.context))) {
        uint32_t frame = key.context;
        while (profile_scope_of(profile, frame)->kind == CONTEXT_LOOP)
            frame = contexts[frame].parent;
        key = (struct object_key){.context = contexts[frame].parent,
                                  .file = contexts[frame].call_file,
                                  .line = contexts[frame].call_line};
    }
    if (key.context == DATABASE_NONE || !function_of(profile, key.context)->module)
        key = innermost;
    key.name = function_of(profile, key.context)->name;
    key.module = function_of(profile, key.context)->module;
    return key;
}

static uint32_t take_text(struct profile *profile, char *text)
{
    uint32_t offset = profile_text(profile, text);
    free(text);
    return offset;
}

static struct object_key static_key(const struct sighting_key *origin, uint64_t *bytes,
                                    struct variables *by_module, struct outcome *outcome)
{
    struct profile *profile = outcome->profile;
    struct object_key key = {.context = DATABASE_NONE};
    if (origin->module == DATABASE_NONE) {
        key.name = profile_text(profile, "<other static data>");
        return key;
    }
    const struct measurement_module *module = &outcome->merged->tree.modules.at[origin->module];
    struct variables *variables = &by_module[origin->module];
    if (!variables->is_read)
        variables_read(variables, module, &outcome->options->rules);
    const struct variable *variable = origin->addr ? variables_find(variables, origin->addr) : NULL;
    key.module = profile_text(profile, module->path);
    key.name = take_text(profile, variable ? variables_name(variables, variable)
                                           : alloc_text("<other static data>"));
    if (variable) {
        key.detail = variable->addr;
        *bytes = variable->size;
    }
    return key;
}

static struct object_key key_of(const struct sighting_key *origin, uint64_t *bytes,
                                struct variables *by_module, struct outcome *outcome)
{
    struct object_key key = {.context = DATABASE_NONE};
    if (origin->kind == DATA_STATIC) {
        key = static_key(origin, bytes, by_module, outcome);
    } else if (origin->kind == DATA_STACK) {
        key.name =
            draft_format(&outcome->profile->draft, "<stack of thread %u>", origin->thread_number);
    } else {
        key = allocation_key(outcome->profile, outcome->line_of_frame[origin->frame]);
        /* With no lines, a function's arrays differ only in the addresses of their calls. */
        key.detail = key.line ? 0 : origin->frame;
    }
    key.kind = origin->kind;
    return key;
}

static object_list merge_origins(struct sightings *sightings, struct outcome *outcome)
{
    size_t module_count = outcome->merged->tree.modules.count;
    struct variables *by_module = alloc_zeroed(module_count, sizeof *by_module);
    INTERNED(struct object_key) keys = {0};
    object_list objects = {0};
    for (size_t i = 0; i < sightings->list.count; i++) {
        struct sighting *sighting = &sightings->list.at[i];
        sighting->object = DATABASE_NONE;
        if (sightings->keys.at[i].kind == KIND_UNATTRIBUTED)
            continue;
        struct object_key key =
            key_of(&sightings->keys.at[i], &sighting->static_bytes, by_module, outcome);
        sighting->object = intern(&keys, key);
        if (sighting->object == objects.count)
            vec_push(&objects, (struct object){.key = key});
    }
    for (size_t i = 0; i < module_count; i++)
        variables_free(&by_module[i]);
    free(by_module);
    intern_free(&keys);
    return objects;
}

/* Contexts hold branches until the tree is finished. */
static void grow_tree(object_list *objects, struct sightings *sightings, struct outcome *outcome)
{
    struct data_tree tree;
    data_tree_begin(&tree, outcome->profile);
    for (size_t i = 0; i < objects->count; i++)
        objects->at[i].context = data_tree_add_object(&tree, &objects->at[i].key);
    for (size_t i = 0; i < sightings->list.count; i++) {
        struct sighting *sighting = &sightings->list.at[i];
        uint32_t frame = sightings->keys.at[i].use_frame;
        sighting->context = sighting->object < objects->count
                                ? objects->at[sighting->object].context
                                : data_tree_add_object(&tree, NULL);
        if (frame != DATABASE_NONE)
            sighting->context =
                data_tree_add_use(&tree, sighting->context, outcome->line_of_frame[frame]);
    }
    data_tree_finish(&tree);
    for (size_t i = 0; i < objects->count; i++)
        objects->at[i].context = tree.position[objects->at[i].context];
    for (size_t i = 0; i < sightings->list.count; i++)
        sightings->list.at[i].context = tree.position[sightings->list.at[i].context];
    data_tree_free(&tree);
}

/* The column in which the tree of data objects shows a metric. */
static uint32_t metric_by_object(struct profile *profile, uint32_t metric)
{
    struct db_metric twin = profile->draft.metrics.at[metric];
    const char *title = profile_string(profile, twin.title);
    int length = (int)strcspn(title, " ");
    char *new_title = alloc_format("%.*s by object%s", length, title, title + length);
    twin.name =
        draft_format(&profile->draft, "%s" DATA_METRIC_SUFFIX, profile_string(profile, twin.name));
    twin.title = take_text(profile, new_title);
    vec_push(&profile->draft.metrics, twin);
    return (uint32_t)profile->draft.metrics.count - 1;
}

static void add_twins(struct sightings *sightings, struct outcome *outcome)
{
    uint32_t *twins = alloc_zeroed(outcome->profile->draft.metrics.count, sizeof *twins);
    for (size_t i = 0; i < sightings->list.count; i++) {
        uint32_t merged = sightings->keys.at[i].use_metric;
        uint32_t metric = merged == DATABASE_NONE ? merged : outcome->metric_of_merged[merged];
        if (metric == DATABASE_NONE)
            continue;
        twins[metric] = twins[metric] ?: metric_by_object(outcome->profile, metric);
        sightings->list.at[i].twin_metric = twins[metric];
    }
    free(twins);
}

object_list objects_find(struct sightings *sightings, struct outcome *outcome)
{
    object_list objects = merge_origins(sightings, outcome);
    if (sightings->list.count)
        grow_tree(&objects, sightings, outcome);
    add_twins(sightings, outcome);
    return objects;
}
