/* SPDX-License-Identifier: BSD-3-Clause */
/* The timeline of samples, and for a run measured with -t, hpcviewer's trace files. */
#include <string.h>

#include "hpcprof/timeline/spool.h"
#include "hpcprof/timeline/timeline.h"
#include "lib/database/hpctrace.h"
#include "lib/measurement/timeline.h"

/* Until they are translated, records hold frames, the process's own metrics and its own clock. */
struct samples {
    struct spool spool;
    uint32_t (*merged_metrics)[MEASUREMENT_MAX_METRICS]; /* by input */
    struct outcome *outcome;
    struct hpctrace *traces; /* or NULL */
};

static void *begin(const struct inputs *inputs, const struct options *options)
{
    struct samples *samples = alloc_zeroed(1, sizeof *samples);
    spool_init(&samples->spool, TIMELINE_SAMPLES, sizeof(struct db_sample), inputs, options);
    samples->merged_metrics = alloc_zeroed(inputs->files.count, sizeof *samples->merged_metrics);
    return samples;
}

static int collect(void *state, const struct merged_input *input, struct error *err)
{
    struct samples *samples = state;
    for (size_t i = 0; i < input->file->metrics.count && i < MEASUREMENT_MAX_METRICS; i++)
        samples->merged_metrics[input->input][i] = input->metrics[i];
    struct timeline timeline = {0};
    VEC(struct db_sample) records = {0};
    int rc = 0;
    for (size_t thread = 0; rc == 0 && thread < input->file->threads.count; thread++) {
        measurement_timeline(&timeline, input->file, thread);
        vec_reserve(&records, timeline.entries.count);
        for (size_t i = 0; i < timeline.entries.count; i++) {
            const struct timeline_entry *entry = &timeline.entries.at[i];
            records.at[i] =
                (struct db_sample){entry->time_ns, entry->value,  input->frames[entry->node],
                                   entry->cpu,     entry->metric, entry->in_kernel};
        }
        rc = spool_add(&samples->spool, input->input, records.at, timeline.entries.count,
                       timeline.is_thinned, err);
    }
    vec_free(&records);
    vec_free(&timeline.entries);
    return rc;
}

static int translate(void *state, size_t input, size_t thread, void *records, size_t count,
                     struct error *err)
{
    const struct samples *samples = state;
    const struct outcome *outcome = samples->outcome;
    struct db_sample *first = records;
    for (struct db_sample *sample = first; sample < first + count; sample++) {
        uint32_t metric = outcome->metric_of_merged[samples->merged_metrics[input][sample->metric]];
        if (metric > UINT8_MAX)
            return error_set(err, "a timeline can hold 256 metrics; merge fewer runs at once");
        sample->metric = (uint8_t)metric;
        sample->context = outcome->line_of_frame[sample->context];
        sample->time_ns = clock_convert(&outcome->clocks[input], sample->time_ns);
    }
    if (!samples->traces || !outcome->inputs->files.at[input].process->identity.is_traced)
        return 0;
    return hpctrace_write_thread(samples->traces, thread, (db_samples){first, count}, err);
}

/* A root and its line, at the end of the tree. Returns the line. */
static uint32_t add_idle_context(struct profile *profile)
{
    uint32_t scope = (uint32_t)profile->scopes.count, root = (uint32_t)profile->contexts.count;
    uint32_t name = profile_text(profile, HPCTRACE_NO_ACTIVITY);
    vec_push(&profile->scopes,
             (struct db_scope){.kind = CONTEXT_FUNCTION, .name = name, .function = scope});
    vec_push(&profile->scopes, (struct db_scope){.kind = CONTEXT_LINE, .function = scope});
    vec_push(&profile->contexts, (struct db_context){DATABASE_NONE, root + 2, .scope = scope});
    vec_push(&profile->contexts, (struct db_context){root, root + 2, .scope = scope + 1});
    return root + 1;
}

/* Wall time if it was measured, as it leaves no gaps. */
static void choose_metric(struct hpctrace *traces, const struct database *db)
{
    for (uint32_t i = 0; i < db->metrics.count; i++)
        if (strcmp(database_text(db, db->metrics.at[i].name), "realtime") == 0)
            traces->metric = i;
    const char *unit = database_text(db, db->metrics.at[traces->metric].unit);
    traces->ns_per_unit = strcmp(unit, "seconds") == 0 ? 1e9 : strcmp(unit, "nanoseconds") == 0;
}

static int write_with_traces(struct samples *samples, struct error *err)
{
    struct profile *profile = samples->outcome->profile;
    struct hpctrace traces = {.idle_context = add_idle_context(profile)};
    struct database db = profile_as_database(profile);
    choose_metric(&traces, &db);
    grid_init(&traces.grid, &db);
    samples->traces = &traces;
    int rc = spool_write(&samples->spool, samples->outcome, translate, samples, err);
    samples->traces = NULL;
    profile->trace_start_ns = traces.start_ns;
    profile->trace_end_ns = traces.end_ns;
    if (traces.threads_left_out)
        say("warning: hpcviewer's traces hold 500 threads of a process, so %zu are left out of "
            "them; hpcview has them all",
            traces.threads_left_out);
    grid_free(&traces.grid);
    return rc;
}

static int finish(void *state, struct outcome *outcome, struct error *err)
{
    struct samples *samples = state;
    samples->outcome = outcome;
    bool is_traced = false;
    for (size_t i = 0; i < outcome->inputs->files.count; i++)
        is_traced |= outcome->inputs->files.at[i].process->identity.is_traced;
    if (is_traced && samples->spool.file && !outcome->options->no_traces)
        return write_with_traces(samples, err);
    return spool_write(&samples->spool, outcome, translate, samples, err);
}

static void free_samples(void *state)
{
    struct samples *samples = state;
    spool_free(&samples->spool);
    free(samples->merged_metrics);
    free(samples);
}

const struct analysis samples_analysis = {begin, NULL, collect, finish, free_samples};
