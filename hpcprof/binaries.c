/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/binaries.h"

#include <omp.h>

#include "hpcprof/structure_files.h"
#include "lib/base/files.h"

static int compare_addrs(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static int compare_binaries(const void *left, const void *right)
{
    const struct binary *a = left, *b = right;
    /* The most work first, so that no worker is left with it at the end. */
    return COMPARE(b->addrs.count, a->addrs.count) ?: tree_compare_modules(a->module, b->module);
}

static void gather(struct binaries *out, const struct merged_tree *merged)
{
    struct binary *all = alloc_zeroed(merged->modules.count, sizeof *all);
    for (size_t i = 0; i < merged->frames.count; i++) {
        const struct measurement_node *frame = &merged->frames.at[i];
        if (frame->module != MEASUREMENT_NONE)
            intern(&all[frame->module].addrs, frame->file_addr);
    }
    for (size_t i = 0; i < merged->modules.count; i++) {
        all[i].module = &merged->modules.at[i];
        index_free(&all[i].addrs.index);
        vec_sort(&all[i].addrs, compare_addrs);
        if (all[i].addrs.count)
            vec_push(&out->list, all[i]);
    }
    free(all);
    vec_sort(&out->list, compare_binaries);
    out->of_module = alloc_zeroed(merged->modules.count, sizeof *out->of_module);
    for (uint32_t i = 0; i < out->list.count; i++)
        out->of_module[out->list.at[i].module - merged->modules.at] = i;
}

/* Returns the name of the fault, with `err` set, or NULL. */
static const char *recover(struct binary *binary, const struct path_rules *rules,
                           const char *cache_dir, int jobs, struct error *err)
{
    const struct measurement_module *module = binary->module;
    char *path;
    enum locate_result located = measurement_module_locate(&path, module, rules, err);
    if (located == LOCATE_NO_FILE)
        return NULL;
    if (located != LOCATE_FOUND)
        return located == LOCATE_MISSING ? "module_missing" : "module_changed";

    bool is_copy = module->copy && strcmp(path, module->copy) == 0;
    struct structure_request request = {
        .path = path,
        .original_path = is_copy ? module->path : NULL,
        .build_id = *module->build_id ? module->build_id : NULL,
        .addrs = binary->addrs.at,
        .addr_count = binary->addrs.count,
        .jobs = jobs,
        .cache_dir = cache_dir,
    };
    const char *fault = NULL;
    if (structure_recover(&binary->structure, &request, err) < 0) {
        binary->structure = (struct structure){0};
        bool is_original = is_copy || measurement_module_is_file(module, path);
        fault = is_original ? "module_damaged" : "module_changed";
    }
    free(path);
    return fault;
}

static void recover_all(struct binaries *binaries, const struct options *options)
{
    char *cache_dir = options->no_cache ? NULL : structure_default_cache_dir();
    size_t addr_count = 0;
    for (size_t i = 0; i < binaries->list.count; i++)
        addr_count += binaries->list.at[i].addrs.count;
    omp_set_max_active_levels(2);
#pragma omp parallel for schedule(dynamic) num_threads(options->jobs)
    for (size_t i = 0; i < binaries->list.count; i++) {
        struct binary *binary = &binaries->list.at[i];
        if (binary->is_given)
            continue;
        int jobs = 1 + (int)((size_t)(options->jobs - 1) * binary->addrs.count / addr_count);
        struct error err;
        binary->fault = recover(binary, &options->rules, cache_dir, jobs, &err);
        if (binary->fault)
            binary->fault_reason = alloc_text(err.text);
    }
    free(cache_dir);
}

/* One fault in a system package shows in each of its libraries, and would bury what matters. */
static void say_warnings(const struct binaries *binaries, const struct options *options)
{
    size_t about_system = 0;
    for (size_t i = 0; i < binaries->list.count; i++) {
        const struct binary *binary = &binaries->list.at[i];
        for (size_t w = 0; w < binary->structure.warnings.count; w++)
            if (!measurement_is_system_file(binary->module->path) || options->verbosity > 0 ||
                about_system++ == 0)
                say("warning: %s", binary->structure.warnings.at[w]);
    }
    if (about_system > 1)
        say("warning: and %zu more about system libraries, which hpcprof -v lists",
            about_system - 1);
}

static void report_fault(const struct binary *binary, struct profile *profile)
{
    if (!binary->fault)
        return;
    say("warning: the frames in %s have no names: %s", path_base(binary->module->path),
        binary->fault_reason);
    profile_note(profile, binary->fault, binary->module->path);
}

int binaries_analyse(struct binaries *out, struct profile *profile, const struct inputs *inputs,
                     const struct merged_tree *merged, const struct options *options,
                     struct error *err)
{
    *out = (struct binaries){0};
    gather(out, merged);
    for (size_t i = 0; i < options->structures.count; i++)
        if (structure_files_take_named(out, options->structures.at[i], err) < 0)
            return -1;
    recover_all(out, options);
    for (size_t i = 0; i < out->list.count; i++) {
        if (out->list.at[i].fault || out->list.at[i].structure.warnings.count)
            structure_files_take_kept(&out->list.at[i], inputs, options);
        report_fault(&out->list.at[i], profile);
    }
    say_warnings(out, options);
    return 0;
}

void binaries_free(struct binaries *binaries)
{
    for (size_t i = 0; i < binaries->list.count; i++) {
        intern_free(&binaries->list.at[i].addrs);
        structure_free(&binaries->list.at[i].structure);
        free(binaries->list.at[i].fault_reason);
    }
    vec_free(&binaries->list);
    free(binaries->of_module);
}

bool binary_open_module(struct elf_file *out, const struct measurement_module *module,
                        const struct path_rules *rules)
{
    char *path;
    struct error ignored;
    bool is_open = measurement_module_locate(&path, module, rules, &ignored) == LOCATE_FOUND &&
                   elf_file_open(out, path, &ignored) == 0;
    free(path);
    if (is_open && strcmp(out->build_id, module->build_id) != 0) {
        elf_file_close(out);
        return false;
    }
    return is_open;
}

bool binary_open(struct elf_file *out, const struct binary *binary, const struct options *options)
{
    return !binary->fault && binary_open_module(out, binary->module, &options->rules);
}
