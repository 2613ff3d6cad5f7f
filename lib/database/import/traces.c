/* SPDX-License-Identifier: BSD-3-Clause */
/* traces.c - turns trace records into samples. A record has no value, so each gets an equal share
 * of its thread's cost, and one that marks a gap gets none. */
#include "lib/database/hpctrace.h"
#include "lib/database/import/importer.h"

#define RECORD_BYTES 12
#define FLAG_METRIC_IDS 1 /* each record ends with one */
#define LATEST_NS (INT64_MAX / 2)

static bool is_idle(const struct experiment *experiment, uint32_t line)
{
    const struct db_scope *function =
        &experiment->scopes.at[scope_of_node(experiment, line)->function];
    const char *name = strtab_get(&experiment->draft->strings, function->name);
    return !function->module && hpctrace_names_gap(name);
}

/* Returns what is wrong with the file, or NULL. The values are 1 for work and 0 for a gap. */
static const char *read_records(struct experiment *experiment, struct cursor bytes)
{
    uint64_t flags = experiment->trace_header_bytes == 32 ? cursor_big_endian(&bytes, 8) : 0;
    size_t extra_bytes = flags & FLAG_METRIC_IDS ? 4 : 0;
    if (flags > FLAG_METRIC_IDS)
        return "its records are of an unknown kind";
    if (bytes.failed || bytes.left % (RECORD_BYTES + extra_bytes))
        return "cut short";
    while (bytes.left) {
        uint64_t ticks = cursor_big_endian(&bytes, 8);
        uint32_t id = (uint32_t)cursor_big_endian(&bytes, 4);
        cursor_take(&bytes, extra_bytes);
        uint32_t node = id ? id_map_find(&experiment->traced_nodes, id)
                           : experiment_placeholder(experiment, TOP_NODE, HPCTRACE_NO_ACTIVITY);
        if (node == DATABASE_NONE)
            return "a record names no statement of experiment.xml";
        if (ticks > LATEST_NS / experiment->trace_tick_ns)
            return "a record's time is impossible";
        node = experiment_line_in(experiment, node);
        vec_push(&experiment->draft->samples,
                 (struct db_sample){ticks * experiment->trace_tick_ns, !is_idle(experiment, node),
                                    node, .cpu = SAMPLE_NO_CPU});
    }
    return NULL;
}

static int add_file(struct importer *importer, const struct part *part, struct error *err)
{
    struct mapping file;
    struct cursor bytes;
    int rc = part_open(&bytes, &file, part, importer->directory, err);
    const char *fault = rc == 0 ? read_records(&importer->experiment, bytes) : NULL;
    mapping_close(&file);
    return fault ? part_damaged(part, importer->directory, fault, err) : rc;
}

static int compare_times(const void *left, const void *right)
{
    const struct db_sample *a = left, *b = right;
    return COMPARE(a->time_ns, b->time_ns) ?: COMPARE(a->value, b->value)
                                                  ?: COMPARE(a->context, b->context);
}

/* Records of GPU streams can be a little out of order. */
static void put_in_order(struct db_sample *samples, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (samples[i].time_ns < samples[i - 1].time_ns)
            return qsort(samples, count, sizeof *samples, compare_times);
}

static void widen_process(struct db_process *process, uint64_t start_ns, uint64_t end_ns)
{
    if (process->start_ns && process->start_ns + process->elapsed_ns > end_ns)
        end_ns = process->start_ns + process->elapsed_ns;
    if (!process->start_ns || start_ns < process->start_ns)
        process->start_ns = start_ns;
    process->elapsed_ns = end_ns - process->start_ns;
}

/* hpcrun traces its timer if it has one, and else its first event. */
static uint32_t choose_metric(const struct importer *importer)
{
    const struct draft *draft = importer->draft;
    for (uint32_t i = 0; i < draft->metrics.count && i <= UINT8_MAX; i++) {
        const char *name = strtab_get(&draft->strings, draft->metrics.at[i].name);
        if (!strcmp(name, "realtime") || !strcmp(name, "cputime") || !strcmp(name, "wallclock"))
            return i;
    }
    return 0;
}

/* The thread's cost for each of `count` records. */
static double share_of_thread(const struct draft *draft, size_t index, uint32_t metric,
                              double count)
{
    const struct db_thread *thread = &draft->threads.at[index];
    double cost = 0;
    for (size_t i = 0; i < thread->value_count; i++)
        if (draft->values.at[thread->first_value + i].metric == metric)
            cost += draft->values.at[thread->first_value + i].value;
    return count ? cost / count : 0;
}

static double count_work(const struct draft *draft, struct db_extent extent)
{
    double count = 0;
    for (uint64_t i = extent.first; i < extent.first + extent.count; i++)
        count += draft->samples.at[i].value;
    return count;
}

/* Threads with no cost of their own share that of IMPORT_ALL_THREADS, if there is one. */
static void weigh(struct importer *importer)
{
    struct draft *draft = importer->draft;
    uint32_t metric = importer->traced_metric = choose_metric(importer);
    double *shares = alloc_zeroed(draft->threads.count, sizeof *shares), unowned = 0, all = 0;
    for (size_t i = 0; i < importer->keys.count; i++) {
        double count = count_work(draft, draft->timelines.at[i].extents[TIMELINE_SAMPLES]);
        shares[i] = share_of_thread(draft, i, metric, count);
        unowned += shares[i] ? 0 : count;
        all += count;
    }
    double common = draft->threads.count > importer->keys.count
                        ? share_of_thread(draft, importer->keys.count, metric, unowned)
                        : 0;
    draft->metrics.at[metric].samples = (uint64_t)(common ? all : all - unowned);
    for (size_t i = 0; i < importer->keys.count; i++) {
        struct db_extent extent = draft->timelines.at[i].extents[TIMELINE_SAMPLES];
        for (uint64_t s = extent.first; s < extent.first + extent.count; s++) {
            draft->samples.at[s].value *= shares[i] ?: common;
            draft->samples.at[s].metric = (uint8_t)metric;
        }
    }
    free(shares);
}

int import_traces(struct importer *importer, struct error *err)
{
    struct draft *draft = importer->draft;
    size_t next_part = 0;
    for (size_t i = 0; i < draft->threads.count; i++) {
        size_t first = draft->samples.count;
        for (const struct part *part; import_next_part(importer, i, &next_part, &part);)
            if (part->group == GROUP_OF_TRACES && add_file(importer, part, err) < 0)
                return -1;
        size_t count = draft->samples.count - first;
        vec_push(&draft->timelines,
                 (struct db_timeline){.extents[TIMELINE_SAMPLES] = {first, count, 0}});
        if (!count)
            continue;
        struct db_sample *samples = draft->samples.at + first;
        put_in_order(samples, count);
        widen_process(&draft->processes.at[draft->threads.at[i].process], samples[0].time_ns,
                      samples[count - 1].time_ns);
    }
    if (draft->samples.count)
        weigh(importer);
    else
        draft->timelines.count = 0;
    /* A process with no trace must not move the start of the run to 1970. */
    uint64_t start_ns = UINT64_MAX;
    for (size_t i = 0; i < draft->processes.count; i++)
        if (draft->processes.at[i].start_ns && draft->processes.at[i].start_ns < start_ns)
            start_ns = draft->processes.at[i].start_ns;
    for (size_t i = 0; start_ns != UINT64_MAX && i < draft->processes.count; i++)
        draft->processes.at[i].start_ns = draft->processes.at[i].start_ns ?: start_ns;
    return 0;
}
