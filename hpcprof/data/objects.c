/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/data/objects.h"

#include "hpcprof/data/variables.h"
#include "lib/base/files.h"

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (strncmp(text, *prefixes, strlen(*prefixes)) == 0)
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
    const char *name = strtab_get(&profile->strings, function->name);
    return starts_with_any(path_base(strtab_get(&profile->strings, function->module)), libraries) ||
           starts_with_any(name, names) || ends_with_any(name, endings) ||
           strstr(strtab_get(&profile->strings, function->file), "/include/c++/");
}

static const struct db_scope *scope_of(const struct profile *profile, uint32_t context)
{
    return &profile->scopes.at[profile->contexts.at[context].scope];
}

static const struct db_scope *function_of(const struct profile *profile, uint32_t context)
{
    return &profile->scopes.at[scope_of(profile, context)->function];
}

/* Goes outwards past wrappers, unless there is nothing else. */
static struct object_key allocation_key(const struct profile *profile, uint32_t line_context)
{
    const struct db_context *contexts = profile->contexts.at;
    const struct db_scope *line = scope_of(profile, line_context);
    struct object_key innermost = {
        .context = contexts[line_context].parent, .file = line->file, .line = line->line};
    struct object_key key = innermost;
    while (key.context != DATABASE_NONE && is_wrapper(profile, function_of(profile, key.context))) {
        uint32_t frame = key.context;
        while (scope_of(profile, frame)->kind == CONTEXT_LOOP)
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

static struct object_key static_key(struct gathered_origin *origin, struct variables *by_module,
                                    struct outcome *outcome)
{
    struct profile *profile = outcome->profile;
    struct object_key key = {.context = DATABASE_NONE};
    if (origin->module == DATABASE_NONE) {
        key.name = profile_text(profile, "<other static data>");
        return key;
    }
    const struct measurement_module *module = &outcome->merged->modules.at[origin->module];
    struct variables *variables = &by_module[origin->module];
    if (!variables->is_read)
        variables_read(variables, module, &outcome->options->rules);
    const struct variable *variable = origin->addr ? variables_find(variables, origin->addr) : NULL;
    key.module = profile_text(profile, module->path);
    key.name = take_text(profile, variable ? variables_name(variables, variable)
                                           : alloc_text("<other static data>"));
    if (variable) {
        key.detail = variable->addr;
        origin->largest = variable->size;
    }
    return key;
}

static struct object_key key_of(struct gathered_origin *origin, size_t input,
                                struct variables *by_module, struct outcome *outcome)
{
    struct object_key key = {.context = DATABASE_NONE};
    if (origin->kind == DATA_STATIC) {
        key = static_key(origin, by_module, outcome);
    } else if (origin->kind == DATA_STACK) {
        uint32_t number = outcome->merged->processes.at[input].threads.at[origin->thread].number;
        key.name = take_text(outcome->profile, alloc_format("<stack of thread %u>", number));
    } else {
        key = allocation_key(outcome->profile, outcome->line_of_frame[origin->frame]);
        /* With no lines, a function's arrays differ only in the addresses of their calls. */
        key.detail = key.line ? 0 : origin->frame;
    }
    key.kind = origin->kind;
    return key;
}

/* A variable's size is the same whoever reports it, and a stack is as large as was touched. The
 * blocks of different threads may not have been live together, so the process's peak is a limit. */
static void add_sizes(struct objects *objects, const struct gathered *process, size_t input)
{
    uint64_t *sizes = alloc_zeroed(objects->list.count, sizeof *sizes), peak = 0;
    for (size_t i = 0; i < process->origins.count; i++) {
        const struct gathered_origin *origin = &process->origins.at[i];
        uint64_t *size = &sizes[origin->object];
        if (origin->kind != DATA_STATIC)
            *size += origin->largest;
        else if (origin->largest > *size)
            *size = origin->largest;
        peak += origin->amounts[METRIC_PEAK_LIVE];
    }
    for (size_t i = 0; i < process->touches.count; i++) {
        const struct gathered_touch *touch = &process->touches.at[i];
        if (touch->origin == DATABASE_NONE)
            continue;
        const struct gathered_origin *origin = &process->origins.at[touch->origin];
        objects->list.at[origin->object].pages += touch->pages;
        if (origin->kind == DATA_STACK)
            sizes[origin->object] += touch->pages * process->facts[DATA_PROCESS_PAGE_SIZE];
    }
    for (uint32_t i = 0; i < objects->list.count; i++) {
        uint64_t bytes =
            objects->keys.at[i].kind <= DATA_MAPPING && sizes[i] > peak ? peak : sizes[i];
        objects->list.at[i].bytes += bytes;
        if (bytes)
            vec_push(&objects->shares, (struct object_share){input, i, bytes});
    }
    free(sizes);
}

void objects_find(struct objects *out, struct gathered *all, struct outcome *outcome)
{
    *out = (struct objects){0};
    const struct merged *merged = outcome->merged;
    struct variables *by_module = alloc_zeroed(merged->modules.count, sizeof *by_module);
    for (size_t input = 0; input < merged->processes.count; input++) {
        for (size_t i = 0; i < all[input].origins.count; i++) {
            struct gathered_origin *origin = &all[input].origins.at[i];
            origin->object = intern(&out->keys, key_of(origin, input, by_module, outcome));
            if (origin->object == out->list.count)
                vec_push(&out->list, (struct object){0});
            struct object *object = &out->list.at[origin->object];
            object->unseen += origin->unseen;
            for (int metric = 0; metric < METRIC_FIRST_TOUCH; metric++)
                object->amounts[metric] += origin->amounts[metric];
        }
        add_sizes(out, &all[input], input);
    }
    for (size_t i = 0; i < merged->modules.count; i++)
        variables_free(&by_module[i]);
    free(by_module);
}

void objects_free(struct objects *objects)
{
    intern_free(&objects->keys);
    vec_free(&objects->list);
    vec_free(&objects->shares);
}
