/* SPDX-License-Identifier: BSD-3-Clause */
/* A task is the wanted functions of one compilation unit, or a batch of those that have none. */
#include "hpcstruct/analyse.h"

#include "hpcstruct/nest.h"
#include "hpcstruct/warnings.h"
#include "lib/base/progress.h"

enum {
    BATCH_SIZE = 64,
    /* libdw keeps each unit's abbreviations, and each split unit's file, until it is closed. */
    UNITS_PER_HANDLE = 256,
};

struct assignment {
    uint64_t unit_offset;
    const struct function *function;
};

struct task {
    const struct assignment *first;
    size_t count;
    bool damaged;
    char *missing_file;
};

struct analysis {
    struct code_map map;
    struct noreturn noreturn;
    struct debug_info info;
    struct functions functions;
    VEC(struct assignment) assignments;
    VEC(struct task) tasks;
};

struct worker {
    struct nest nest;
    struct debug_handle handle;
    unsigned units_read;
};

static int compare_assignments(const void *a, const void *b)
{
    const struct assignment *x = a, *y = b;
    int order = COMPARE(x->unit_offset, y->unit_offset);
    return order ? order : COMPARE(x->function->entry_addr, y->function->entry_addr);
}

static void plan_tasks(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->functions.list.count; i++) {
        const struct function *function = &analysis->functions.list.at[i];
        vec_push(&analysis->assignments,
                 (struct assignment){debug_info_unit_at(&analysis->info, function->entry_addr),
                                     function});
    }
    vec_sort(&analysis->assignments, compare_assignments);
    for (size_t i = 0; i < analysis->assignments.count; i++) {
        const struct assignment *next = &analysis->assignments.at[i];
        struct task *last = i ? &analysis->tasks.at[analysis->tasks.count - 1] : NULL;
        if (last && last->first->unit_offset == next->unit_offset &&
            (next->unit_offset != NO_UNIT || last->count < BATCH_SIZE))
            last->count++;
        else
            vec_push(&analysis->tasks, (struct task){.first = next, .count = 1});
    }
}

static void run_task(struct structure *out, struct task *task, struct worker *worker,
                     const struct analysis *analysis)
{
    struct unit unit;
    bool has_unit = task->first->unit_offset != NO_UNIT;
    if (has_unit && worker->units_read++ % UNITS_PER_HANDLE == 0) {
        debug_handle_close(&worker->handle);
        debug_handle_open(&worker->handle, &analysis->info);
    }
    if (has_unit)
        unit_open(&unit, &analysis->info, &worker->handle, task->first->unit_offset, &out->strings);
    for (size_t i = 0; i < task->count; i++)
        nest_function(&worker->nest, out, task->first[i].function, &analysis->noreturn,
                      has_unit ? &unit : NULL);
    if (has_unit) {
        task->damaged = unit.damaged;
        task->missing_file = unit.missing_file ? alloc_text(unit.missing_file) : NULL;
        unit_close(&unit);
    }
}

static int worker_count(const struct analysis *analysis, int jobs)
{
    size_t tasks = analysis->tasks.count ? analysis->tasks.count : 1;
    return tasks < (size_t)jobs ? (int)tasks : jobs;
}

/* Each worker fills one piece. */
static void run_tasks(struct pieces *out, struct analysis *analysis, int jobs)
{
    progress_expect(analysis->tasks.count);
#pragma omp parallel num_threads(worker_count(analysis, jobs))
    {
        struct worker worker = {0};
        struct structure piece = {0};
#pragma omp for schedule(dynamic) nowait
        for (size_t i = 0; i < analysis->tasks.count; i++) {
            run_task(&piece, &analysis->tasks.at[i], &worker, analysis);
            progress_advance(1);
        }
        nest_free(&worker.nest);
        debug_handle_close(&worker.handle);
#pragma omp critical(analyse_pieces)
        vec_push(&out->list, piece);
    }
}

static void report_tasks(struct analysis *analysis, const char *path, struct structure *notes)
{
    bool said_missing = false;
    for (size_t i = 0; i < analysis->tasks.count; i++) {
        struct task *task = &analysis->tasks.at[i];
        if (task->damaged)
            structure_warn(
                notes,
                "%s: some lines or inlined calls are lost, as its debug information is damaged",
                path);
        if (task->missing_file && !said_missing)
            structure_warn(
                notes,
                "%s: inlined calls are lost, as split debug files such as %s are missing or from "
                "another build; keep the .dwo files where they were compiled",
                path, task->missing_file);
        said_missing |= task->missing_file != NULL;
        free(task->missing_file);
    }
}

int analyse_binary(struct pieces *out, const struct elf_file *binary,
                   const struct debug_files *files, const struct structure_request *request,
                   struct structure *notes, struct error *err)
{
    struct analysis analysis = {0};
    const char *path = request->original_path;
    if (code_map_build(&analysis.map, binary, &files->separate, err) < 0)
        return error_prefix(err, "%s", request->path);
    if (binary->cut_short)
        structure_warn(
            notes, "%s: its functions have no names, as the file is cut short or damaged", path);
    functions_choose(&analysis.functions, &analysis.map, request->addrs, request->addr_count,
                     request->jobs);
    struct error problem;
    if (analysis.functions.list.count &&
        debug_info_open(&analysis.info, &analysis.map, files, request->jobs, &problem) < 0)
        structure_warn(notes, "%s: cannot read all of its debug information: %s", path,
                       problem.text);
    noreturn_init(&analysis.noreturn, &analysis.map);
    plan_tasks(&analysis);
    run_tasks(out, &analysis, request->jobs);
    report_tasks(&analysis, path, notes);

    vec_free(&analysis.tasks);
    vec_free(&analysis.assignments);
    noreturn_free(&analysis.noreturn);
    debug_info_close(&analysis.info);
    functions_free(&analysis.functions);
    code_map_free(&analysis.map);
    return 0;
}
