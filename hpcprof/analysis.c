/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/analysis.h"

#include <ctype.h>

#include "hpcprof/data/data.h"
#include "hpcprof/events.h"
#include "hpcprof/mpi/analysis.h"
#include "hpcprof/openmp.h"
#include "hpcprof/processes.h"
#include "hpcprof/timeline/timeline.h"

extern const struct analysis placement_analysis;
extern const struct analysis statistics_analysis, io_analysis;

/* In the order that they run. */
static const struct analysis *const analyses[] = {
    &processes_analysis,
    &mpi_analysis,
    &openmp_analysis,
    &samples_analysis,
    &slices_analysis,
    &statistics_analysis,
    &io_analysis,
    /* It adds contexts that no frame leads to, so it follows those that use frames. */
    &data_analysis,
    &placement_analysis,
    &events_analysis, /* last, so that formulas can use the others' metrics */
    NULL,
};

static void *states[sizeof analyses / sizeof(void *)];

void analyses_begin(const struct team *team, const struct inputs *inputs,
                    const struct options *options)
{
    for (size_t i = 0; analyses[i]; i++)
        if (analyses[i]->begin)
            states[i] = analyses[i]->begin(team, inputs, options);
}

void analyses_prepare(struct measurement *file, struct notes *notes)
{
    for (size_t i = 0; analyses[i]; i++)
        if (analyses[i]->prepare)
            analyses[i]->prepare(states[i], file, notes);
}

/* Each one's part of the notes follows its size. */
int analyses_collect(const struct merged_input *input, struct error *err)
{
    parcel *bytes = &input->notes->bytes;
    for (size_t i = 0; analyses[i]; i++) {
        size_t size = 0, start = bytes->count;
        parcel_put(bytes, &size);
        if (analyses[i]->collect && analyses[i]->collect(states[i], input, err) < 0)
            return -1;
        size = bytes->count - start - sizeof size;
        memcpy(bytes->at + start, &size, sizeof size);
    }
    return 0;
}

static struct cursor take_part(struct cursor *notes)
{
    size_t size;
    const void *bytes = parcel_take_items(notes, &size, 1);
    return cursor_over(bytes, size);
}

struct cursor analyses_skip(struct cursor notes)
{
    for (size_t i = 0; analyses[i]; i++)
        take_part(&notes);
    return notes;
}

int analyses_settle(struct outcome *outcome, struct error *err)
{
    outcome->db = draft_as_database(&outcome->profile->draft);
    for (size_t i = 0; analyses[i]; i++) {
        if (!analyses[i]->settle)
            continue;
        if (team_agree(outcome->team, analyses[i]->settle(states[i], outcome, err), err) < 0)
            return -1;
        profile_share(outcome->profile, outcome->team);
        outcome->db = draft_as_database(&outcome->profile->draft);
    }
    return 0;
}

int analyses_emit(struct emission *emission, struct cursor notes, struct error *err)
{
    for (size_t i = 0; analyses[i]; i++) {
        struct cursor own = take_part(&notes);
        if (analyses[i]->emit && analyses[i]->emit(states[i], emission, own, err) < 0)
            return -1;
    }
    return 0;
}

int analyses_conclude(struct outcome *outcome, struct error *err)
{
    for (size_t i = 0; analyses[i]; i++)
        if (analyses[i]->conclude &&
            team_agree(outcome->team, analyses[i]->conclude(states[i], outcome, err), err) < 0)
            return -1;
    return 0;
}

void analyses_free(void)
{
    for (size_t i = 0; analyses[i]; states[i++] = NULL)
        if (analyses[i]->free && states[i])
            analyses[i]->free(states[i]);
}

/* HPCToolkit's titles: "CPUTIME (sec)" for a timer, and a counter as it was typed. */
static char *metric_title(const struct measurement_metric *metric)
{
    if (strcmp(metric->name, "io_read") == 0)
        return alloc_text("IO Bytes Read");
    if (strcmp(metric->name, "io_written") == 0)
        return alloc_text("IO Bytes Written");
    if (metric->unit != UNIT_SECONDS)
        return alloc_text(metric->name);
    char *title = alloc_format("%s (sec)", metric->name);
    for (size_t i = 0; metric->name[i]; i++)
        title[i] = (char)toupper((unsigned char)title[i]);
    return title;
}

uint32_t outcome_metric(struct outcome *outcome, const struct measurement_metric *metric)
{
    struct profile *profile = outcome->profile;
    struct db_metric added = {.name = profile_text(profile, metric->name),
                              .asked_hz = (double)metric->asked_microhz / 1e6};
    added.unit = profile_text(profile, measurement_unit_name(metric->unit));
    for (uint32_t i = 0; i < profile->draft.metrics.count; i++)
        if (profile->draft.metrics.at[i].name == added.name &&
            profile->draft.metrics.at[i].unit == added.unit)
            return i;
    char *title = metric_title(metric);
    added.title = profile_text(profile, title);
    free(title);
    vec_push(&profile->draft.metrics, added);
    return (uint32_t)profile->draft.metrics.count - 1;
}
