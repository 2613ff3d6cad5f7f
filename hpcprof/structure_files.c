/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/structure_files.h"

#include "lib/base/files.h"

/* The binary at that path, or else the only one with its base name. */
static struct binary *find_binary(struct binaries *binaries, const char *module_path)
{
    struct binary *exact = NULL, *similar = NULL;
    size_t exact_count = 0, similar_count = 0;
    for (size_t i = 0; i < binaries->list.count; i++) {
        struct binary *binary = &binaries->list.at[i];
        if (strcmp(binary->module->path, module_path) == 0) {
            exact = binary;
            exact_count++;
        }
        if (strcmp(path_base(binary->module->path), path_base(module_path)) == 0) {
            similar = binary;
            similar_count++;
        }
    }
    if (exact_count == 1)
        return exact;
    return similar_count == 1 ? similar : NULL;
}

#define ANOTHER_BUILD "it describes another build than the one that ran"

static bool is_same_build(const struct binary *binary, const struct structure *structure)
{
    return !strcmp(strtab_get(&structure->strings, structure->build_id), binary->module->build_id);
}

/* Why the structure file cannot be trusted for this binary, or NULL. */
static const char *objection(const struct binary *binary, const struct structure *structure,
                             const char *path, const char *module_path)
{
    if (!binary)
        return "it matches no one binary that was sampled";
    if (structure->build_id)
        return is_same_build(binary, structure) ? NULL : ANOTHER_BUILD;
    /* HPCToolkit's files name no build, so only their age can tell. */
    uint64_t written_ns = files_mtime_ns(path);
    if (written_ns < binary->module->mtime_ns)
        return "it is older than the binary that ran";
    uint64_t described_ns = files_mtime_ns(module_path);
    if (described_ns && described_ns <= written_ns &&
        !measurement_module_is_file(binary->module, module_path))
        return ANOTHER_BUILD;
    return NULL;
}

int structure_files_take_named(struct binaries *binaries, const char *path, struct error *err)
{
    struct structure structure;
    char *module_path;
    if (structure_read_xml(&structure, &module_path, path, err) < 0)
        return -1;
    struct binary *binary = find_binary(binaries, module_path);
    const char *reason = objection(binary, &structure, path, module_path);
    if (reason) {
        say("warning: not using %s, the structure of %s: %s", path, module_path, reason);
        structure_free(&structure);
    } else {
        structure_free(&binary->structure);
        binary->structure = structure;
        binary->is_given = true;
    }
    free(module_path);
    return 0;
}

/* How many lines and inlined calls it has for the sampled addresses. */
static size_t detail_of(const struct structure *structure, const struct binary *binary)
{
    size_t detail = 0;
    for (size_t i = 0; i < binary->addrs.count; i++) {
        const struct statement *statement = structure_find(structure, binary->addrs.at[i]);
        if (!statement)
            continue;
        detail += statement->line != 0;
        for (uint32_t at = statement->scope; at != SCOPE_NONE; at = structure->scopes.at[at].parent)
            detail += structure->scopes.at[at].kind == SCOPE_INLINE;
    }
    return detail;
}

void structure_files_take_kept(struct binary *binary, const struct inputs *inputs,
                               const struct options *options)
{
    /* With several runs, there is no telling whose binary hpcstruct read. */
    if (!inputs->is_whole_directory)
        return;
    char *path = alloc_format("%s/structs/%s.hpcstruct", options->operands.at[0],
                              path_base(binary->module->path));
    struct structure structure;
    char *module_path;
    struct error ignored;
    if (files_mtime_ns(path) >= inputs->chosen.runs.at[0].start_ns &&
        structure_read_xml(&structure, &module_path, path, &ignored) == 0) {
        if (strcmp(module_path, binary->module->path) == 0 && is_same_build(binary, &structure) &&
            (binary->fault ||
             detail_of(&structure, binary) > detail_of(&binary->structure, binary))) {
            structure_free(&binary->structure);
            binary->structure = structure;
            binary->fault = NULL;
        } else {
            structure_free(&structure);
        }
        free(module_path);
    }
    free(path);
}
