/* SPDX-License-Identifier: BSD-3-Clause */
/* The names and the lifetime of a measurement in memory. */
#include "lib/base/intern.h"
#include "lib/measurement/reader.h"

const char *measurement_placeholder_name(enum placeholder placeholder)
{
    static const char *const names[PLACEHOLDER_KINDS] = {
        [PLACEHOLDER_PROGRAM_ROOT] = "<program root>",
        [PLACEHOLDER_THREAD_ROOT] = "<thread root>",
        [PLACEHOLDER_PARTIAL] = "<partial call paths>",
        [PLACEHOLDER_THREAD_EDGES] = "<thread start and exit>",
        [PLACEHOLDER_OVERHEAD] = "<measurement overhead>",
        [PLACEHOLDER_SIGNAL_BLOCKED] = "<signal blocked>",
        [PLACEHOLDER_UNSAMPLED] = "<unsampled>",
        [PLACEHOLDER_OMP_IDLE] = "<omp idle>",
        [PLACEHOLDER_OMP_BARRIER] = "<omp barrier>",
        [PLACEHOLDER_OMP_TASK_WAIT] = "<omp task wait>",
        [PLACEHOLDER_OMP_MUTEX_WAIT] = "<omp mutex wait>",
        [PLACEHOLDER_OMP_OVERHEAD] = "<omp overhead>",
        [PLACEHOLDER_MUTEX_WAIT] = "<mutex wait>",
        [PLACEHOLDER_STOPPED] = "<stopped>",
        [PLACEHOLDER_NO_MEMORY] = "<out of memory>",
        [PLACEHOLDER_QUEUED] = "<waiting for a CPU>",
    };
    return names[placeholder];
}

const char *measurement_unit_name(enum metric_unit unit)
{
    static const char *const names[UNIT_KINDS] = {"seconds", "nanoseconds", "events", "bytes",
                                                  "pages"};
    return names[unit];
}

const char *measurement_count_name(enum count_kind kind)
{
    static const char *const names[COUNT_KINDS] = {
        [COUNT_SAMPLES] = "samples",
        [COUNT_PARTIAL_NO_RULE] = "partial_no_rule",
        [COUNT_PARTIAL_BAD_STACK] = "partial_bad_stack",
        [COUNT_PARTIAL_TOO_DEEP] = "partial_too_deep",
        [COUNT_DROPPED_NO_MEMORY] = "dropped_no_memory",
        [COUNT_DECODED] = "decoded",
        [COUNT_THREADS] = "threads",
        [COUNT_THREADS_TICK_ONLY] = "threads_tick_only",
        [COUNT_THREADS_UNMEASURED] = "threads_unmeasured",
        [COUNT_BACKOFFS] = "backoffs",
        [COUNT_OVERHEAD_NS] = "overhead_ns",
        [COUNT_YOUNG_CPU_NS] = "young_cpu_ns",
        [COUNT_STOPPED_NS] = "stopped_ns",
        [COUNT_DROPPED_ROWS] = "dropped_rows",
        [COUNT_WATCHER_NS] = "watcher_ns",
        [COUNT_STATISTICS_NS] = "statistics_ns",
        [COUNT_LEFT_OUT] = "left_out",
    };
    return names[kind];
}

uint32_t measurement_add_placeholder(struct measurement *out, uint32_t parent,
                                     enum placeholder placeholder)
{
    vec_push(&out->nodes, (struct measurement_node){parent, MEASUREMENT_NONE, placeholder});
    return (uint32_t)out->nodes.count - 1;
}

uint32_t measurement_add_root(struct measurement *out, enum placeholder placeholder)
{
    return measurement_add_placeholder(out, MEASUREMENT_NONE, placeholder);
}

void measurement_identity_free(struct measurement_identity *identity)
{
    free(identity->host);
    free(identity->executable);
    free(identity->command);
    *identity = (struct measurement_identity){0};
}

struct measurement_module measurement_module_duplicate(const struct measurement_module *module)
{
    struct measurement_module twin = *module;
    twin.path = alloc_text(module->path);
    twin.build_id = alloc_text(module->build_id);
    twin.copy = module->copy ? alloc_text(module->copy) : NULL;
    return twin;
}

void measurement_module_free(struct measurement_module *module)
{
    free(module->path);
    free(module->build_id);
    free(module->copy);
}

void measurement_free(struct measurement *measurement)
{
    measurement_identity_free(&measurement->identity);
    for (size_t i = 0; i < measurement->metrics.count; i++)
        free(measurement->metrics.at[i].name);
    for (size_t i = 0; i < measurement->modules.count; i++)
        measurement_module_free(&measurement->modules.at[i]);
    for (size_t i = 0; i < measurement->threads.count; i++) {
        struct measurement_thread *thread = &measurement->threads.at[i];
        vec_free(&thread->costs);
        vec_free(&thread->timeline.rows);
        free(thread->timeline.cost_of_node);
        free(thread->timeline.scales);
    }
    for (size_t i = 0; i < measurement->tables.count; i++)
        table_free(&measurement->tables.at[i]);
    vec_free(&measurement->tables);
    vec_free(&measurement->metrics);
    vec_free(&measurement->modules);
    vec_free(&measurement->nodes);
    vec_free(&measurement->threads);
}

/* In place of a build id, so that processes that number or place a function differently agree. */
#define FUNCTION_ID_PREFIX "function:"

void measurement_name_functions(struct measurement *out, enum module_kind kind, const char *path,
                                function_namer *name_of, void *state)
{
    INTERNED(uint32_t) used = {0};
    struct strtab names = {0};
    uint32_t first_module = (uint32_t)out->modules.count;
    for (size_t i = 0; i < out->nodes.count; i++) {
        struct measurement_node *node = &out->nodes.at[i];
        if (node->module == MEASUREMENT_NONE || out->modules.at[node->module].kind != kind)
            continue;
        const char *name = name_of(state, out, node);
        node->module = first_module + intern(&used, strtab_add(&names, name));
        node->file_addr = 0;
        if (node->module == out->modules.count)
            vec_push(&out->modules, (struct measurement_module){
                                        .path = alloc_text(path),
                                        .build_id = alloc_format(FUNCTION_ID_PREFIX "%s", name),
                                        .kind = kind});
    }
    intern_free(&used);
    strtab_free(&names);
}

const char *measurement_module_function(const struct measurement_module *module)
{
    size_t length = strlen(FUNCTION_ID_PREFIX);
    return strncmp(module->build_id, FUNCTION_ID_PREFIX, length) ? NULL : module->build_id + length;
}
