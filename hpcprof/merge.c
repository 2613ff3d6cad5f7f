/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/merge.h"

#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

#include "hpcprof/analysis.h"

enum node_use {
    USE_NONE,
    USE_CALLER,
    USE_SAMPLED,
};

/* One process on its way into the merged tree. Each array maps its numbers to the merged ones. */
struct arrival {
    struct measurement file;
    uint8_t *use; /* enum node_use, by node */
    uint32_t *frames, *modules, *metrics;
    uint64_t *node_samples;
    uint64_t *samples;          /* by metric */
    uint64_t metrics_with_cost; /* a mask */
    uint64_t first_value, value_count;
};

static bool is_same_module(const struct measurement_module *a, const struct measurement_module *b)
{
    if (*a->build_id || *b->build_id)
        return strcmp(a->build_id, b->build_id) == 0;
    return strcmp(a->path, b->path) == 0 && a->size == b->size && a->mtime_ns == b->mtime_ns;
}

int merged_compare_modules(const struct measurement_module *a, const struct measurement_module *b)
{
    int order = COMPARE(!a->copy, !b->copy); /* one that was kept stands best for the others */
    order = order ?: strcmp(a->path, b->path);
    order = order ?: strcmp(a->build_id, b->build_id);
    order = order ?: COMPARE(a->mtime_ns, b->mtime_ns);
    order = order ?: COMPARE(a->size, b->size);
    return order ?: strcmp(a->copy ?: "", b->copy ?: "");
}

static struct measurement_module copy_module(const struct measurement_module *module)
{
    struct measurement_module copy = *module;
    copy.path = alloc_text(module->path);
    copy.build_id = alloc_text(module->build_id);
    copy.copy = module->copy ? alloc_text(module->copy) : NULL;
    return copy;
}

static void free_module(struct measurement_module *module)
{
    free(module->path);
    free(module->build_id);
    free(module->copy);
}

static uint32_t merge_module(struct merged *merged, const struct measurement_module *module)
{
    uint64_t hash = hash_text(0, *module->build_id ? module->build_id : module->path);
    struct index_probe probe = index_probe(&merged->module_index, hash);
    for (uint32_t id; index_next(&merged->module_index, &probe, &id);) {
        struct measurement_module *known = &merged->modules.at[id];
        if (!is_same_module(known, module))
            continue;
        uint64_t main_addr = known->main_addr ?: module->main_addr;
        if (merged_compare_modules(module, known) < 0) {
            free_module(known);
            *known = copy_module(module);
        }
        known->main_addr = main_addr;
        return id;
    }
    uint32_t id = (uint32_t)merged->modules.count;
    index_add(&merged->module_index, hash, id);
    vec_push(&merged->modules, copy_module(module));
    return id;
}

static uint32_t merge_metric(struct merged *merged, const struct measurement_metric *metric,
                             uint64_t samples, uint64_t position)
{
    uint32_t id = 0;
    while (id < merged->metrics.count &&
           (merged->metrics.at[id].metric.unit != metric->unit ||
            strcasecmp(merged->metrics.at[id].metric.name, metric->name) != 0))
        id++;
    if (id == merged->metrics.count)
        vec_push(&merged->metrics, (struct merged_metric){.first_seen = UINT64_MAX});
    struct merged_metric *known = &merged->metrics.at[id];
    if (position < known->first_seen) {
        free(known->metric.name);
        known->metric = *metric;
        known->metric.name = alloc_text(metric->name);
        known->first_seen = position;
    }
    known->samples += samples;
    return id;
}

static void merge_nodes(struct merged *merged, struct arrival *arrival)
{
    for (size_t i = 0; i < arrival->file.nodes.count; i++) {
        if (arrival->use[i] == USE_NONE)
            continue;
        struct measurement_node frame = arrival->file.nodes.at[i];
        if (frame.parent != MEASUREMENT_NONE)
            frame.parent = arrival->frames[frame.parent];
        if (frame.module != MEASUREMENT_NONE)
            frame.module = arrival->modules[frame.module];
        uint32_t id = arrival->frames[i] = intern(&merged->frames, frame);
        if (id == merged->is_sampled.count) {
            vec_push(&merged->is_sampled, false);
            vec_push(&merged->samples, 0);
        }
        merged->samples.at[id] += arrival->node_samples[i];
        merged->is_sampled.at[id] |= arrival->use[i] == USE_SAMPLED;
    }
}

/* The only step that workers take one at a time. */
static void merge_arrival(struct merged *merged, struct arrival *arrival, uint64_t input)
{
    const struct measurement *file = &arrival->file;
    for (size_t i = 0; i < file->modules.count; i++)
        arrival->modules[i] = merge_module(merged, &file->modules.at[i]);
    for (size_t i = 0; i < file->metrics.count; i++)
        arrival->metrics[i] =
            merge_metric(merged, &file->metrics.at[i], arrival->samples[i], input << 32 | i);
    for (size_t i = 0; i < file->metrics.count; i++)
        merged->metrics.at[arrival->metrics[i]].has_cost |= arrival->metrics_with_cost >> i & 1;
    merge_nodes(merged, arrival);
    arrival->first_value = merged->value_count;
    merged->value_count += arrival->value_count;
}

static void survey_table(struct arrival *arrival, const struct measurement_table *table)
{
    for (uint32_t column = 0; column < table->column_count; column++) {
        char kind = table->kinds[column];
        for (size_t row = 0;
             (kind == COLUMN_NODE || kind == COLUMN_OTHER_NODE) && row < table->threads.count;
             row++)
            if (measurement_row(table, row)[column] != MEASUREMENT_NONE)
                arrival->use[measurement_row(table, row)[column]] = USE_SAMPLED;
    }
}

/* Finds the nodes that lead to a cost, and counts the samples and values. */
static void survey(struct arrival *arrival)
{
    const struct measurement *file = &arrival->file;
    for (size_t t = 0; t < file->threads.count; t++) {
        const struct measurement_thread *thread = &file->threads.at[t];
        if (thread->last_node != MEASUREMENT_NONE)
            arrival->use[thread->last_node] = USE_SAMPLED;
        for (size_t i = 0; i < thread->costs.count; i++) {
            const struct measurement_cost *cost = &thread->costs.at[i];
            arrival->samples[cost->metric] += cost->samples;
            if (cost->value > 0) {
                arrival->use[cost->node] = USE_SAMPLED;
                arrival->value_count++;
                arrival->node_samples[cost->node] += cost->samples;
                arrival->metrics_with_cost |= 1ull << cost->metric;
            }
        }
    }
    for (size_t i = 0; i < file->tables.count; i++)
        survey_table(arrival, &file->tables.at[i]);
    for (size_t i = file->nodes.count; i--;) {
        uint32_t parent = file->nodes.at[i].parent;
        if (arrival->use[i] && parent != MEASUREMENT_NONE && !arrival->use[parent])
            arrival->use[parent] = USE_CALLER;
    }
}

/* Reads or writes all the values at a position in the scratch file. */
static int transfer(const struct merged *merged, bool writing, struct db_value *values,
                    uint64_t first, size_t count, struct error *err)
{
    int fd = fileno(merged->scratch);
    for (size_t done = 0, size = count * sizeof *values; done < size;) {
        char *bytes = (char *)values + done;
        off_t offset = (off_t)(first * sizeof *values + done);
        ssize_t part = writing ? pwrite(fd, bytes, size - done, offset)
                               : pread(fd, bytes, size - done, offset);
        if (part == 0)
            errno = EIO;
        if (part <= 0)
            return error_set(err, "cannot %s a scratch file beside the database: %m",
                             writing ? "write" : "read");
        done += (size_t)part;
    }
    return 0;
}

int merged_read_values(const struct merged *merged, const struct merged_thread *thread,
                       struct db_value *values, struct error *err)
{
    return transfer(merged, false, values, thread->first_value, thread->value_count, err);
}

static struct merged_thread translate_thread(const struct arrival *arrival,
                                             const struct measurement_thread *thread,
                                             struct db_value *values)
{
    struct merged_thread out = {
        .number = thread->number, .tid = thread->tid, .cpu_ns = thread->cpu_ns};
    memcpy(out.name, thread->name, sizeof thread->name);
    out.last_frame = thread->last_node == MEASUREMENT_NONE ? MEASUREMENT_NONE
                                                           : arrival->frames[thread->last_node];
    for (size_t i = 0; i < thread->costs.count; i++) {
        const struct measurement_cost *cost = &thread->costs.at[i];
        if (cost->value > 0)
            values[out.value_count++] = (struct db_value){
                arrival->frames[cost->node], arrival->metrics[cost->metric], cost->value};
    }
    return out;
}

static int keep_process(const struct merged *merged, struct merged_process *process,
                        const struct arrival *arrival, struct error *err)
{
    process->status = arrival->file.status;
    process->ignored_bytes = arrival->file.ignored_bytes;
    struct db_value *values = alloc_zeroed(arrival->value_count, sizeof *values);
    size_t filled = 0;
    for (size_t i = 0; i < arrival->file.threads.count; i++) {
        struct merged_thread thread =
            translate_thread(arrival, &arrival->file.threads.at[i], values + filled);
        thread.first_value = arrival->first_value + filled;
        filled += thread.value_count;
        vec_push(&process->threads, thread);
    }
    int rc = transfer(merged, true, values, arrival->first_value, filled, err);
    free(values);
    return rc;
}

static int merge_input(struct merged *merged, size_t input, const char *path, struct error *err)
{
    struct merged_process *process = &merged->processes.at[input];
    struct arrival arrival = {0};
    if (measurement_load(&arrival.file, path, err) < 0) {
        process->failure = alloc_text(err->text); /* the other ranks are still worth having */
        return 0;
    }
    analyses_prepare(input, &arrival.file);
    arrival.use = alloc_zeroed(arrival.file.nodes.count, sizeof *arrival.use);
    arrival.frames = alloc_zeroed(arrival.file.nodes.count, sizeof *arrival.frames);
    arrival.modules = alloc_zeroed(arrival.file.modules.count, sizeof *arrival.modules);
    arrival.metrics = alloc_zeroed(arrival.file.metrics.count, sizeof *arrival.metrics);
    arrival.samples = alloc_zeroed(arrival.file.metrics.count, sizeof *arrival.samples);
    arrival.node_samples = alloc_zeroed(arrival.file.nodes.count, sizeof *arrival.node_samples);
    survey(&arrival);
#pragma omp critical(merged_tree)
    merge_arrival(merged, &arrival, input);
    int rc = keep_process(merged, process, &arrival, err);
    struct merged_input result = {input, &arrival.file, arrival.frames, arrival.modules,
                                  arrival.metrics};
    if (rc == 0)
        rc = analyses_collect(&result, err);
    free(arrival.use);
    free(arrival.frames);
    free(arrival.modules);
    free(arrival.metrics);
    free(arrival.samples);
    free(arrival.node_samples);
    measurement_free(&arrival.file);
    return rc;
}

int merge_inputs(struct merged *out, const struct inputs *inputs, FILE *scratch, int jobs,
                 struct error *err)
{
    size_t count = inputs->files.count;
    *out = (struct merged){
        .processes = {alloc_zeroed(count, sizeof *out->processes.at), count, count},
        .scratch = scratch,
    };
    _Atomic bool failed = false;
#pragma omp parallel for schedule(dynamic) num_threads(jobs) if (count > 1)
    for (size_t i = 0; i < count; i++) {
        struct error cause;
        if (!failed && merge_input(out, i, inputs->files.at[i].process->path, &cause) < 0 &&
            !atomic_exchange(&failed, true))
            *err = cause;
    }
    index_free(&out->frames.index);
    return failed ? -1 : 0;
}

void merged_free(struct merged *merged)
{
    for (size_t i = 0; i < merged->modules.count; i++)
        free_module(&merged->modules.at[i]);
    for (size_t i = 0; i < merged->metrics.count; i++)
        free(merged->metrics.at[i].metric.name);
    for (size_t i = 0; i < merged->processes.count; i++) {
        free(merged->processes.at[i].failure);
        vec_free(&merged->processes.at[i].threads);
    }
    intern_free(&merged->frames);
    vec_free(&merged->is_sampled);
    vec_free(&merged->samples);
    vec_free(&merged->modules);
    index_free(&merged->module_index);
    vec_free(&merged->metrics);
    vec_free(&merged->processes);
    if (merged->scratch)
        fclose(merged->scratch);
}
