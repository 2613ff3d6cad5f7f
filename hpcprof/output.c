/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/output.h"

#include <stdatomic.h>

#include "lib/database/writer.h"

#define BATCH_VALUES (1 << 20)
#define LIBXML2_DEFAULT_DEPTH 256

struct translation {
    struct outcome *outcome;
    VEC(struct merged_thread) threads; /* as the profile's */
    size_t *first_late;                /* by thread, and one more: its part of the late values */
};

static int compare_first_seen(const void *left, const void *right, void *metrics)
{
    const struct merged_metric *all = metrics;
    return COMPARE(all[*(const uint32_t *)left].first_seen,
                   all[*(const uint32_t *)right].first_seen);
}

static void add_metrics(struct outcome *outcome)
{
    const struct merged *merged = outcome->merged;
    uint32_t *order = alloc_zeroed(merged->metrics.count, sizeof *order);
    for (uint32_t i = 0; i < merged->metrics.count; i++)
        order[i] = i;
    qsort_r(order, merged->metrics.count, sizeof *order, compare_first_seen, merged->metrics.at);
    outcome->metric_of_merged = alloc_zeroed(merged->metrics.count, sizeof(uint32_t));
    for (uint32_t i = 0; i < merged->metrics.count; i++) {
        const struct merged_metric *from = &merged->metrics.at[order[i]];
        /* An event that was asked for is shown even if it never fired. */
        bool asked_for = from->metric.asked_microhz || from->metric.asked_period;
        uint32_t id = from->has_cost || asked_for || i == 0 ? outcome_metric(outcome, &from->metric)
                                                            : DATABASE_NONE;
        if (id != DATABASE_NONE)
            outcome->profile->metrics.at[id].samples = from->samples;
        outcome->metric_of_merged[order[i]] = id;
    }
    free(order);
}

static void add_threads(struct translation *translation)
{
    struct outcome *outcome = translation->outcome;
    struct profile *profile = outcome->profile;
    size_t count = outcome->merged->processes.count;
    outcome->process_of_input = alloc_zeroed(count, sizeof(uint32_t));
    outcome->first_thread_of_input = alloc_zeroed(count, sizeof(uint32_t));
    uint32_t number = 0;
    for (size_t p = 0; p < count; p++) {
        const struct merged_process *process = &outcome->merged->processes.at[p];
        outcome->process_of_input[p] = process->failure ? DATABASE_NONE : number;
        outcome->first_thread_of_input[p] = (uint32_t)profile->threads.count;
        for (size_t i = 0; i < process->threads.count; i++) {
            const struct merged_thread *from = &process->threads.at[i];
            struct db_thread thread = {.process = number,
                                       .number = from->number,
                                       .tid = from->tid,
                                       .name = profile_text(profile, from->name),
                                       .last_context = DATABASE_NONE};
            if (from->last_frame != MEASUREMENT_NONE)
                thread.last_context = outcome->line_of_frame[from->last_frame];
            vec_push(&profile->threads, thread);
            vec_push(&translation->threads, *from);
        }
        number += !process->failure;
    }
}

static int compare_threads(const void *left, const void *right)
{
    return COMPARE(((const struct late_value *)left)->thread,
                   ((const struct late_value *)right)->thread);
}

static void group_late_values(struct translation *translation)
{
    struct outcome *outcome = translation->outcome;
    vec_sort(&outcome->late_values, compare_threads);
    translation->first_late = alloc_zeroed(translation->threads.count + 1, sizeof(size_t));
    for (size_t i = 0; i < outcome->late_values.count; i++)
        translation->first_late[outcome->late_values.at[i].thread + 1]++;
    for (size_t i = 0; i < translation->threads.count; i++)
        translation->first_late[i + 1] += translation->first_late[i];
}

/* Returns how many values there are once combined, or -1. The caller frees them in any case. */
static ptrdiff_t read_thread(struct db_value **out, size_t index,
                             const struct translation *translation,
                             const struct database_writer *writer, struct error *err)
{
    const struct outcome *outcome = translation->outcome;
    const struct merged_thread *thread = &translation->threads.at[index];
    size_t count = thread->value_count, late = translation->first_late[index],
           late_end = translation->first_late[index + 1];
    struct db_value *values = *out = alloc_zeroed(count + late_end - late, sizeof *values);
    if (merged_read_values(outcome->merged, thread, values, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        values[i].context = outcome->line_of_frame[values[i].context];
        values[i].metric = outcome->metric_of_merged[values[i].metric];
    }
    while (late < late_end)
        values[count++] = outcome->late_values.at[late++].value;
    return (ptrdiff_t)database_writer_combine(writer, values, count);
}

struct thread_values {
    struct db_value *at;
    ptrdiff_t count;
};

static int write_batch(struct database_writer *writer, const struct translation *translation,
                       size_t first, size_t count, int jobs, struct error *err)
{
    struct thread_values *batch = alloc_zeroed(count, sizeof *batch);
    _Atomic bool failed = false;
#pragma omp parallel for schedule(dynamic) num_threads(jobs)
    for (size_t i = 0; i < count; i++) {
        struct error cause;
        batch[i].count = read_thread(&batch[i].at, first + i, translation, writer, &cause);
        if (batch[i].count < 0 && !atomic_exchange(&failed, true))
            *err = cause;
    }
    int rc = failed ? -1 : 0;
    for (size_t i = 0; i < count; i++) {
        if (rc == 0)
            rc = database_writer_add_thread(writer, batch[i].at, (size_t)batch[i].count, err);
        free(batch[i].at);
    }
    free(batch);
    return rc;
}

/* In batches, because workers that take turns for each thread spin when the cores are shared. */
static int write_threads(struct database_writer *writer, const struct translation *translation,
                         int jobs, struct error *err)
{
    for (size_t first = 0, end = 0; first < translation->threads.count; first = end) {
        for (uint64_t values = 0; end < translation->threads.count && values < BATCH_VALUES; end++)
            values += translation->threads.at[end].value_count;
        if (write_batch(writer, translation, first, end - first, jobs, err) < 0)
            return -1;
    }
    return 0;
}

static int write_database(const struct database *db, const struct translation *translation,
                          const struct options *options, struct error *err)
{
    struct database_options wanted = options->database;
    wanted.trace_start_ns = translation->outcome->profile->trace_start_ns;
    wanted.trace_end_ns = translation->outcome->profile->trace_end_ns;
    struct database_writer *writer = database_writer_begin(db, &wanted, err);
    if (!writer)
        return -1;
    size_t xml_depth = 0;
    int rc = write_threads(writer, translation, options->jobs, err);
    if (rc == 0)
        rc = database_writer_finish(writer, &xml_depth, err);
    database_writer_free(writer);
    if (rc == 0 && xml_depth > LIBXML2_DEFAULT_DEPTH && options->verbosity >= 0)
        say("experiment.xml nests %zu deep; hpcview has no limit, but other readers may (xmllint "
            "needs --huge)",
            xml_depth);
    return rc;
}

static void set_clocks(struct outcome *outcome)
{
    const struct inputs *inputs = outcome->inputs;
    outcome->clocks = alloc_zeroed(inputs->files.count, sizeof *outcome->clocks);
    for (size_t i = 0; i < inputs->files.count; i++)
        outcome->clocks[i] = clock_of_process(&inputs->files.at[i].process->identity);
}

/* The analyses may have corrected the clocks. */
static void align_processes(const struct outcome *outcome)
{
    for (size_t i = 0; i < outcome->inputs->files.count; i++)
        if (outcome->process_of_input[i] != DATABASE_NONE)
            outcome->profile->processes.at[outcome->process_of_input[i]].start_ns =
                clock_convert(&outcome->clocks[i], outcome->clocks[i].start_monotonic_ns);
}

int output_write(struct outcome *outcome, struct error *err)
{
    struct translation translation = {.outcome = outcome};
    add_metrics(outcome);
    add_threads(&translation);
    set_clocks(outcome);
    int rc = analyses_finish(outcome, err);
    if (rc == 0) {
        align_processes(outcome);
        group_late_values(&translation);
        struct database db = profile_as_database(outcome->profile);
        rc = write_database(&db, &translation, outcome->options, err);
    }
    free(outcome->clocks);
    free(outcome->metric_of_merged);
    free(outcome->process_of_input);
    free(outcome->first_thread_of_input);
    vec_free(&outcome->late_values);
    free(translation.first_late);
    vec_free(&translation.threads);
    return rc;
}
