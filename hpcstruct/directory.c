/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/directory.h"

#include <inttypes.h>

#include "hpcstruct/output.h"
#include "lib/base/files.h"
#include "lib/base/hash.h"
#include "lib/base/progress.h"
#include "lib/base/text.h"
#include "lib/measurement/locate.h"
#include "lib/measurement/runs.h"

struct binary {
    struct measurement_module module; /* owns its strings */
    uint64_t key;                     /* of its path and build */
};

struct binaries {
    VEC(struct binary) list;
    struct index index;
};

static void add_binary(struct binaries *binaries, const struct measurement_module *module)
{
    uint64_t key = hash_text(hash_text(0, module->path), module->build_id);
    if (!*module->build_id)
        key = hash_mix(hash_mix(key, module->size), module->mtime_ns);
    struct index_probe probe = index_probe(&binaries->index, key);
    for (uint32_t id; binaries->list.count && index_next(&binaries->index, &probe, &id);)
        if (binaries->list.at[id].key == key)
            return;
    struct binary binary = {measurement_module_duplicate(module), key};
    index_add(&binaries->index, key, binaries->list.count);
    vec_push(&binaries->list, binary);
}

/* Only the modules that some stack passes through. */
static void add_process(struct binaries *binaries, const char *path)
{
    struct measurement measurement;
    struct error problem;
    if (measurement_load(&measurement, path, &problem) < 0) {
        say("warning: %s", problem.text);
        return;
    }
    bool *used = alloc_zeroed(measurement.modules.count, sizeof *used);
    for (size_t i = 0; i < measurement.nodes.count; i++)
        if (measurement.nodes.at[i].module != MEASUREMENT_NONE)
            used[measurement.nodes.at[i].module] = true;
#pragma omp critical(directory_binaries)
    for (size_t i = 0; i < measurement.modules.count; i++)
        if (used[i])
            add_binary(binaries, &measurement.modules.at[i]);
    free(used);
    measurement_free(&measurement);
}

static int compare_binaries(const void *a, const void *b)
{
    const struct binary *x = a, *y = b;
    int order = strcmp(path_base(x->module.path), path_base(y->module.path));
    return order ? order : COMPARE(x->key, y->key);
}

static int list_binaries(struct binaries *out, const struct options *options, struct error *err)
{
    struct run_list runs;
    if (run_list_scan(&runs, options->operand, err) < 0)
        return -1;
    for (size_t i = 0; i < runs.unreadable.count; i++)
        say("warning: %s", runs.unreadable.at[i]);
    for (size_t i = 0; i < runs.runs.count && options->wants_binaries; i++) {
        const struct run *run = &runs.runs.at[i];
        progress_step("reading measurements", run->processes.count);
#pragma omp parallel for num_threads(options->jobs) schedule(dynamic)
        for (size_t k = 0; k < run->processes.count; k++) {
            add_process(out, run->processes.at[k].path);
            progress_advance(1);
        }
    }
    progress_end();
    run_list_free(&runs);
    vec_sort(&out->list, compare_binaries);
    return 0;
}

static bool has_name(const struct binaries *binaries, size_t index, const char *base)
{
    return index < binaries->list.count &&
           strcmp(path_base(binaries->list.at[index].module.path), base) == 0;
}

/* Binaries that share a base name, which sorting has put together, each get their key as well. */
static char *output_path(const char *folder, const struct binaries *binaries, size_t index)
{
    const struct binary *binary = &binaries->list.at[index];
    const char *base = path_base(binary->module.path);
    if (has_name(binaries, index - 1, base) || has_name(binaries, index + 1, base) ||
        strlen(base) > 200)
        return alloc_format("%s/%.200s-%016" PRIx64 ".hpcstruct", folder, base, binary->key);
    return alloc_format("%s/%s.hpcstruct", folder, base);
}

/* Returns the number of files written, or -1. */
static int analyse_one(const struct measurement_module *module, const char *output,
                       const struct options *options, struct totals *totals, struct error *err)
{
    char *path;
    enum locate_result located = measurement_module_locate(&path, module, NULL, err);
    if (located == LOCATE_NO_FILE)
        return 0;
    struct structure_request request = {.path = path,
                                        .original_path = module->path,
                                        .build_id = module->build_id,
                                        .jobs = options->jobs,
                                        .cache_dir = options->cache_dir};
    enum output_result result = located == LOCATE_FOUND
                                    ? output_structure(output, &request, options, totals, err)
                                    : OUTPUT_BAD_BINARY;
    free(path);
    if (result == OUTPUT_BAD_BINARY)
        say("warning: %s", err->text);
    else if (result == OUTPUT_WRITTEN && options->verbose)
        say("wrote %s", output);
    return result == OUTPUT_UNWRITABLE ? -1 : result == OUTPUT_WRITTEN;
}

static int analyse_all(const struct binaries *binaries, const char *folder,
                       const struct options *options, struct error *err)
{
    struct totals totals = {0};
    size_t written = 0;
    for (size_t i = 0; i < binaries->list.count; i++) {
        char *output = output_path(folder, binaries, i);
        int count = analyse_one(&binaries->list.at[i].module, output, options, &totals, err);
        free(output);
        if (count < 0)
            return -1;
        written += count;
    }
    char *found = totals_text(&totals), *operand = text_shell_word(options->operand);
    say("wrote %zu file%s in %s: %s", written, written == 1 ? "" : "s", folder, found);
    say("next: hpcprof %s", operand);
    free(found);
    free(operand);
    return 0;
}

int directory_analyse(const struct options *options, struct error *err)
{
    struct binaries binaries = {0};
    int length = strlen(options->operand);
    while (length && options->operand[length - 1] == '/')
        length--;
    char *folder = alloc_format("%.*s/structs", length, options->operand);
    int rc = list_binaries(&binaries, options, err);
    if (rc == 0)
        rc = files_make_directories(folder, err);
    if (rc == 0)
        rc = analyse_all(&binaries, folder, options, err);
    for (size_t i = 0; i < binaries.list.count; i++)
        measurement_module_free(&binaries.list.at[i].module);
    vec_free(&binaries.list);
    index_free(&binaries.index);
    free(folder);
    return rc;
}
