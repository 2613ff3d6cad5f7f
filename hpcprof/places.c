/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/places.h"

#include <inttypes.h>

#include "lib/base/files.h"
#include "lib/measurement/openmp_format.h"

/* What makes two scopes the same. The copies that a compiler makes of one inlined function, or of
 * one loop in the source, are one scope; so an address counts only where there is no line. */
struct scope_key {
    uint64_t entry_addr;
    uint32_t kind, name, file, line;
    uint32_t within; /* a loop's outer scope, a line's function, or else the binary */
    uint32_t padding;
};

struct describer {
    struct places *places;
    struct profile *profile;
    struct source_files *sources;
    INTERNED(struct scope_key) scope_keys; /* as the profile's scopes */
    VEC(uint32_t) pending;
    /* The binary in hand. */
    const struct binary *binary;
    uint32_t binary_number, module_path;
    uint32_t *step_of_scope; /* plus one, by the structure's scope */
};

/* `outer` is the scope that holds a loop or line. */
static uint32_t find_scope(struct describer *describer, struct db_scope scope, uint32_t outer)
{
    struct profile *profile = describer->profile;
    struct scope_key key = {.kind = scope.kind,
                            .name = scope.name,
                            .file = scope.file,
                            .line = scope.line,
                            .within = describer->binary_number};
    scope.module = describer->module_path;
    scope.function = (uint32_t)profile->draft.scopes.count;
    if (scope.kind == CONTEXT_LOOP || scope.kind == CONTEXT_LINE) {
        scope.function = profile->draft.scopes.at[outer].function;
        key.within = scope.kind == CONTEXT_LOOP ? outer : scope.function;
    }
    if (scope.kind == CONTEXT_FUNCTION || !scope.line)
        key.entry_addr = scope.entry_addr;
    uint32_t id = intern(&describer->scope_keys, key);
    if (id == profile->draft.scopes.count)
        vec_push(&profile->draft.scopes, scope);
    return id;
}

static uint32_t add_step(struct describer *describer, struct step step)
{
    vec_push(&describer->places->steps, step);
    return (uint32_t)describer->places->steps.count - 1;
}

static uint32_t add_bare_function(struct describer *describer, uint32_t name, uint64_t entry_addr)
{
    struct db_scope scope = {.entry_addr = entry_addr, .kind = CONTEXT_FUNCTION, .name = name};
    return add_step(describer, (struct step){.outer = DATABASE_NONE,
                                             .scope = find_scope(describer, scope, DATABASE_NONE)});
}

static uint32_t name_unknown(struct describer *describer, uint64_t addr)
{
    const struct measurement_module *module = describer->binary->module;
    if (measurement_module_function(module))
        return profile_text(describer->profile, measurement_module_function(module));
    if (addr && addr == module->main_addr)
        return profile_text(describer->profile, "main");
    char *label = database_module_label(module->path);
    uint32_t name = draft_format(&describer->profile->draft,
                                 DATABASE_UNKNOWN_PROCEDURE " 0x%" PRIx64 " %s", addr, label);
    free(label);
    return name;
}

static uint32_t take_text(struct describer *describer, uint32_t offset)
{
    return profile_text(describer->profile,
                        strtab_get(&describer->binary->structure.strings, offset));
}

/* MPI's functions have two names, and the program called the shorter. */
static uint32_t take_function_name(struct describer *describer, uint32_t offset)
{
    const char *name = strtab_get(&describer->binary->structure.strings, offset);
    bool is_alias = strncasecmp(name, "PMPI_", strlen("PMPI_")) == 0 &&
                    path_is_mpi_library(describer->binary->module->path);
    return profile_text(describer->profile, name + is_alias);
}

/* Compilers number the bodies of OpenMP constructs; the source knows them by their lines. */
static uint32_t name_by_line(struct describer *describer, uint32_t name, uint32_t line)
{
    const char *text = profile_string(describer->profile, name);
    const char *suffix = openmp_body_suffix(text);
    if (!suffix || suffix == text || !line)
        return name;
    return draft_format(&describer->profile->draft, "%.*s" OPENMP_BODY_MARK "%u)",
                        (int)(suffix - text), text, line);
}

static uint32_t take_file(struct describer *describer, uint32_t offset)
{
    uint32_t file = take_text(describer, offset);
    if (file)
        source_files_add(describer->sources, file, describer->binary->module);
    return file;
}

/* Its parent has a step already. */
static uint32_t add_structure_step(struct describer *describer, const struct scope *from)
{
    struct step step = {.outer = DATABASE_NONE};
    uint32_t outer_scope = DATABASE_NONE;
    if (from->parent != SCOPE_NONE) {
        step.outer = describer->step_of_scope[from->parent] - 1;
        outer_scope = describer->places->steps.at[step.outer].scope;
    }
    struct db_scope scope = {.file = take_file(describer, from->file), .line = from->line};
    if (from->kind == SCOPE_FUNCTION) {
        scope.kind = CONTEXT_FUNCTION;
        scope.entry_addr = from->entry_addr;
        scope.name =
            take_function_name(describer, from->name) ?: name_unknown(describer, from->entry_addr);
        scope.name = name_by_line(describer, scope.name, from->line);
    } else if (from->kind == SCOPE_INLINE) {
        scope.kind = CONTEXT_INLINE;
        scope.name = take_text(describer, from->name)
                         ?: profile_text(describer->profile, DATABASE_UNKNOWN_PROCEDURE);
        step.call_file = take_file(describer, from->call_file);
        step.call_line = from->call_line;
    } else {
        scope.kind = CONTEXT_LOOP;
        scope.entry_addr = from->entry_addr;
    }
    step.scope = find_scope(describer, scope, outer_scope);
    return add_step(describer, step);
}

static uint32_t find_step(struct describer *describer, uint32_t innermost)
{
    const struct scope *scopes = describer->binary->structure.scopes.at;
    uint32_t *steps = describer->step_of_scope;
    for (uint32_t id = innermost; id != SCOPE_NONE && !steps[id]; id = scopes[id].parent)
        vec_push(&describer->pending, id);
    while (describer->pending.count) {
        uint32_t id = describer->pending.at[--describer->pending.count];
        steps[id] = 1 + add_structure_step(describer, &scopes[id]);
    }
    return steps[innermost] - 1;
}

static void add_line_scope(struct describer *describer, struct place *place)
{
    struct db_scope line = {.kind = CONTEXT_LINE, .file = place->file, .line = place->line};
    if (place->is_sampled)
        place->line_scope =
            find_scope(describer, line, describer->places->steps.at[place->step].scope);
}

static void describe_address(struct describer *describer, struct place *place, uint64_t addr)
{
    const struct statement *statement = structure_find(&describer->binary->structure, addr);
    if (statement) {
        place->step = find_step(describer, statement->scope);
        place->file = take_file(describer, statement->file);
        place->line = statement->line;
    } else {
        place->step = add_bare_function(describer, name_unknown(describer, addr), addr);
    }
    add_line_scope(describer, place);
}

static void describe_binary(struct describer *describer, const struct binary *binary,
                            struct place *places)
{
    describer->binary = binary;
    describer->binary_number++;
    describer->module_path = profile_text(describer->profile, binary->module->path);
    describer->step_of_scope = alloc_zeroed(binary->structure.scopes.count, sizeof(uint32_t));
    for (size_t i = 0; i < binary->addrs.count; i++)
        describe_address(describer, &places[i], binary->addrs.at[i]);
    free(describer->step_of_scope);
}

static size_t position_of(const struct binary *binary, uint64_t addr)
{
    size_t low = 0;
    for (size_t count = binary->addrs.count; count > 1; count -= count / 2)
        if (binary->addrs.at[low + count / 2] <= addr)
            low += count / 2;
    return low;
}

/* Places are the placeholders, then each binary's addresses. */
static void number_places(struct places *places, bool *has_placeholder,
                          const struct merged_tree *merged, const struct binaries *binaries)
{
    size_t *first = alloc_zeroed(binaries->list.count + 1, sizeof *first);
    first[0] = PLACEHOLDER_KINDS;
    for (size_t i = 0; i < binaries->list.count; i++)
        first[i + 1] = first[i] + binaries->list.at[i].addrs.count;
    places->at = alloc_zeroed(first[binaries->list.count], sizeof *places->at);
    places->of_frame = alloc_zeroed(merged->frames.count, sizeof *places->of_frame);
    for (size_t i = 0; i < merged->frames.count; i++) {
        const struct measurement_node *frame = &merged->frames.at[i];
        size_t place = frame->file_addr;
        if (frame->module == MEASUREMENT_NONE) {
            has_placeholder[place] = true;
        } else {
            uint32_t binary = binaries->of_module[frame->module];
            place = first[binary] + position_of(&binaries->list.at[binary], frame->file_addr);
        }
        places->of_frame[i] = (uint32_t)place;
        places->at[place].is_sampled |= merged->uses.at[i] == USE_SAMPLED;
    }
    free(first);
}

void places_describe(struct places *out, struct profile *profile, struct source_files *sources,
                     const struct merged_tree *merged, const struct binaries *binaries)
{
    *out = (struct places){0};
    bool has_placeholder[PLACEHOLDER_KINDS] = {0};
    number_places(out, has_placeholder, merged, binaries);

    struct describer describer = {.places = out, .profile = profile, .sources = sources};
    struct place *place = out->at;
    for (enum placeholder kind = 0; kind < PLACEHOLDER_KINDS; kind++, place++)
        if (has_placeholder[kind]) {
            uint32_t name = profile_text(profile, measurement_placeholder_name(kind));
            place->step = add_bare_function(&describer, name, 0);
            add_line_scope(&describer, place);
        }
    for (size_t i = 0; i < binaries->list.count; place += binaries->list.at[i++].addrs.count)
        describe_binary(&describer, &binaries->list.at[i], place);
    intern_free(&describer.scope_keys);
    vec_free(&describer.pending);
}

void places_free(struct places *places)
{
    vec_free(&places->steps);
    free(places->at);
    free(places->of_frame);
}
