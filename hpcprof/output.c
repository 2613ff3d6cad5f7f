/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/output.h"

#include <ctype.h>

#define LIBXML2_DEFAULT_DEPTH 256

struct translation {
    const struct merged *merged;
    const uint32_t *line_of_frame;
    uint32_t *metric_of_merged;
    VEC(struct merged_thread) threads; /* as the profile's */
};

/* HPCToolkit's titles: "CPUTIME (sec)" for a timer, and a counter as it was typed. */
static char *metric_title(const struct measurement_metric *metric)
{
    if (metric->unit != UNIT_SECONDS)
        return alloc_text(metric->name);
    char *title = alloc_format("%s (sec)", metric->name);
    for (size_t i = 0; metric->name[i]; i++)
        title[i] = (char)toupper((unsigned char)title[i]);
    return title;
}

static void add_metric(struct profile *profile, const struct merged_metric *from)
{
    static const char *const units[UNIT_KINDS] = {
        [UNIT_SECONDS] = "seconds", [UNIT_NANOSECONDS] = "nanoseconds", [UNIT_EVENTS] = "events"};
    struct db_metric metric = {.asked_hz = from->metric.asked_hz, .samples = from->samples};
    char *title = metric_title(&from->metric);
    metric.name = profile_text(profile, from->metric.name);
    metric.title = profile_text(profile, title);
    metric.unit = profile_text(profile, units[from->metric.unit]);
    vec_push(&profile->metrics, metric);
    free(title);
}

static int compare_first_seen(const void *left, const void *right, void *metrics)
{
    const struct merged_metric *all = metrics;
    return COMPARE(all[*(const uint32_t *)left].first_seen,
                   all[*(const uint32_t *)right].first_seen);
}

static void add_metrics(struct translation *translation, struct profile *profile)
{
    const struct merged *merged = translation->merged;
    uint32_t *order = alloc_zeroed(merged->metrics.count, sizeof *order);
    for (uint32_t i = 0; i < merged->metrics.count; i++)
        order[i] = i;
    qsort_r(order, merged->metrics.count, sizeof *order, compare_first_seen, merged->metrics.at);
    translation->metric_of_merged = alloc_zeroed(merged->metrics.count, sizeof(uint32_t));
    for (uint32_t i = 0; i < merged->metrics.count; i++) {
        translation->metric_of_merged[order[i]] = i;
        add_metric(profile, &merged->metrics.at[order[i]]);
    }
    free(order);
}

static void add_threads(struct translation *translation, struct profile *profile)
{
    uint32_t number = 0;
    for (size_t p = 0; p < translation->merged->processes.count; p++) {
        const struct merged_process *process = &translation->merged->processes.at[p];
        for (size_t i = 0; i < process->threads.count; i++) {
            const struct merged_thread *from = &process->threads.at[i];
            struct db_thread thread = {.process = number,
                                       .number = from->number,
                                       .tid = from->tid,
                                       .name = profile_text(profile, from->name),
                                       .last_context = DATABASE_NONE};
            if (from->last_frame != MEASUREMENT_NONE)
                thread.last_context = translation->line_of_frame[from->last_frame];
            vec_push(&profile->threads, thread);
            vec_push(&translation->threads, *from);
        }
        number += !process->failure;
    }
}

/* Returns how many values there are once combined, or -1. */
static ptrdiff_t read_thread(struct db_value *values, const struct merged_thread *thread,
                             const struct translation *translation,
                             const struct database_writer *writer, struct error *err)
{
    if (merged_read_values(translation->merged, thread, values, err) < 0)
        return -1;
    for (size_t i = 0; i < thread->value_count; i++) {
        values[i].context = translation->line_of_frame[values[i].context];
        values[i].metric = translation->metric_of_merged[values[i].metric];
    }
    return (ptrdiff_t)database_writer_combine(writer, values, thread->value_count);
}

static int write_threads(struct database_writer *writer, const struct translation *translation,
                         int jobs, struct error *err)
{
    _Atomic bool failed = false;
#pragma omp parallel for ordered schedule(dynamic) num_threads(jobs)
    for (size_t i = 0; i < translation->threads.count; i++) {
        if (failed)
            continue;
        const struct merged_thread *thread = &translation->threads.at[i];
        struct db_value *values = alloc_zeroed(thread->value_count, sizeof *values);
        struct error cause;
        ptrdiff_t count = read_thread(values, thread, translation, writer, &cause);
#pragma omp ordered
        if (!failed &&
            (count < 0 || database_writer_add_thread(writer, values, (size_t)count, &cause) < 0)) {
            *err = cause;
            failed = true;
        }
        free(values);
    }
    return failed ? -1 : 0;
}

static int write_database(const struct database *db, const struct translation *translation,
                          const struct options *options, struct error *err)
{
    struct database_writer *writer = database_writer_begin(db, &options->database, err);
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

int output_write(struct profile *profile, const struct merged *merged,
                 const uint32_t *line_of_frame, const struct options *options, struct error *err)
{
    struct translation translation = {.merged = merged, .line_of_frame = line_of_frame};
    add_metrics(&translation, profile);
    add_threads(&translation, profile);
    struct database db = profile_as_database(profile);
    int rc = write_database(&db, &translation, options, err);
    free(translation.metric_of_merged);
    vec_free(&translation.threads);
    return rc;
}
