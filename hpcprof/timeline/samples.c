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
    bool has_traces;
    struct hpctrace traces;
};

struct translation {
    struct samples *samples;
    VIEW(uint32_t) merged_metrics;
};

static void *begin(const struct team *team, const struct inputs *inputs,
                   const struct options *options)
{
    (void)options;
    struct samples *samples = alloc_zeroed(1, sizeof *samples);
    spool_init(&samples->spool, TIMELINE_SAMPLES, team, inputs);
    return samples;
}

static int collect(void *state, const struct merged_input *input, struct error *err)
{
    struct samples *samples = state;
    parcel_put_items(&input->notes->bytes, input->metrics, input->file->metrics.count,
                     sizeof *input->metrics);
    struct spooler spooler = {&samples->spool, .input = input->input};
    struct timeline timeline = {0};
    int rc = 0;
    for (size_t thread = 0; rc == 0 && thread < input->file->threads.count; thread++) {
        measurement_timeline(&timeline, input->file, thread);
        struct db_sample *records =
            spooler_add(&spooler, thread, timeline.entries.count, timeline.is_thinned);
        for (size_t i = 0; i < timeline.entries.count; i++) {
            const struct timeline_entry *entry = &timeline.entries.at[i];
            records[i] =
                (struct db_sample){entry->time_ns, entry->value,  input->frames[entry->node],
                                   entry->cpu,     entry->metric, entry->in_kernel};
        }
        rc = spooler_relieve(&spooler, err);
    }
    vec_free(&timeline.entries);
    return spooler_finish(&spooler, rc, err);
}

static void add_traces(struct hpctrace *sum, const struct hpctrace *part)
{
    if (part->end_ns && (!sum->end_ns || part->start_ns < sum->start_ns))
        sum->start_ns = part->start_ns;
    if (part->end_ns > sum->end_ns)
        sum->end_ns = part->end_ns;
    sum->threads_left_out += part->threads_left_out;
}

static int write_trace(struct hpctrace *all, size_t thread, db_samples samples, struct error *err)
{
    struct hpctrace own = {all->grid, all->metric, all->ns_per_unit,
                           .idle_context = all->idle_context};
    int rc = hpctrace_write_thread(&own, thread, samples, err);
#pragma omp critical(traces)
    add_traces(all, &own);
    return rc;
}

static int translate(void *state, const struct emission *emission, size_t thread, void *records,
                     size_t count, struct error *err)
{
    const struct translation *translation = state;
    const struct outcome *outcome = emission->outcome;
    struct db_sample *first = records;
    for (struct db_sample *sample = first; sample < first + count; sample++) {
        uint32_t metric = outcome->metric_of_merged[translation->merged_metrics.at[sample->metric]];
        if (metric > UINT8_MAX)
            return error_set(err, "a timeline can hold 256 metrics; merge fewer runs at once");
        sample->metric = (uint8_t)metric;
        sample->context = outcome->line_of_frame[sample->context];
        sample->time_ns = clock_convert(&outcome->clocks[emission->input], sample->time_ns);
    }
    if (!translation->samples->has_traces ||
        !outcome->inputs->files.at[emission->input].process->identity.is_traced)
        return 0;
    return write_trace(&translation->samples->traces, thread, (db_samples){first, count}, err);
}

static int emit(void *state, struct emission *emission, struct cursor own, struct error *err)
{
    struct translation translation = {.samples = state};
    parcel_take_view(&own, &translation.merged_metrics);
    return spool_emit(&translation.samples->spool, emission, translate, &translation, err);
}

/* A root and its line, at the end of the tree. */
static void add_idle_context(struct profile *profile)
{
    uint32_t scope = (uint32_t)profile->draft.scopes.count,
             root = (uint32_t)profile->draft.contexts.count;
    uint32_t name = profile_text(profile, HPCTRACE_NO_ACTIVITY);
    vec_push(&profile->draft.scopes,
             (struct db_scope){.kind = CONTEXT_FUNCTION, .name = name, .function = scope});
    vec_push(&profile->draft.scopes, (struct db_scope){.kind = CONTEXT_LINE, .function = scope});
    vec_push(&profile->draft.contexts,
             (struct db_context){DATABASE_NONE, root + 2, .scope = scope});
    vec_push(&profile->draft.contexts, (struct db_context){root, root + 2, .scope = scope + 1});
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

static int settle(void *state, struct outcome *outcome, struct error *err)
{
    struct samples *samples = state;
    if (spool_settle(&samples->spool, outcome, err) < 0)
        return -1;
    for (size_t i = 0; i < outcome->inputs->files.count; i++)
        samples->has_traces |= outcome->inputs->files.at[i].process->identity.is_traced;
    samples->has_traces &= samples->spool.total && !outcome->options->no_traces;
    if (!samples->has_traces)
        return 0;
    choose_metric(&samples->traces, &outcome->db);
    grid_init(&samples->traces.grid, &outcome->db);
    samples->traces.idle_context = (uint32_t)outcome->profile->draft.contexts.count + 1;
    if (team_leads(outcome->team))
        add_idle_context(outcome->profile);
    return 0;
}

static void pack_traces(void *traces, parcel *out)
{
    parcel_put(out, (struct hpctrace *)traces);
}

static void absorb_traces(void *traces, struct cursor in)
{
    add_traces(traces, parcel_take_bytes(&in, sizeof(struct hpctrace)));
}

static int conclude(void *state, struct outcome *outcome, struct error *err)
{
    struct samples *samples = state;
    struct hpctrace *traces = &samples->traces;
    team_reduce(outcome->team, &(struct reduction){pack_traces, absorb_traces, .to_all = false},
                traces);
    outcome->profile->trace_start_ns = traces->start_ns;
    outcome->profile->trace_end_ns = traces->end_ns;
    if (traces->threads_left_out && team_leads(outcome->team))
        say("warning: hpcviewer's traces hold 500 threads of a process, so %zu are left out of "
            "them; hpcview has them all",
            traces->threads_left_out);
    return spool_close(&samples->spool, err);
}

static void free_samples(void *state)
{
    struct samples *samples = state;
    spool_free(&samples->spool);
    grid_free(&samples->traces.grid);
    free(samples);
}

const struct analysis samples_analysis = {.begin = begin,
                                          .collect = collect,
                                          .settle = settle,
                                          .emit = emit,
                                          .conclude = conclude,
                                          .free = free_samples};
