/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/analysis.h"

#include <ctype.h>

#include "hpcprof/data/data.h"
#include "hpcprof/events.h"
#include "hpcprof/mpi/analysis.h"
#include "hpcprof/openmp.h"
#include "hpcprof/timeline/timeline.h"

extern const struct analysis placement_analysis;
extern const struct analysis statistics_analysis, io_analysis;

/* In the order that they run. */
static const struct analysis *const analyses[] = {
    &mpi_analysis,
    &openmp_analysis,
    /* These store times, so they follow any that corrects the clocks. */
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

void analyses_begin(const struct inputs *inputs, const struct options *options)
{
    for (size_t i = 0; analyses[i]; i++)
        if (analyses[i]->begin)
            states[i] = analyses[i]->begin(inputs, options);
}

void analyses_prepare(size_t input, struct measurement *file)
{
    for (size_t i = 0; analyses[i]; i++)
        if (analyses[i]->prepare)
            analyses[i]->prepare(states[i], input, file);
}

int analyses_collect(const struct merged_input *input, struct error *err)
{
    for (size_t i = 0; analyses[i]; i++)
        if (analyses[i]->collect && analyses[i]->collect(states[i], input, err) < 0)
            return -1;
    return 0;
}

int analyses_finish(struct outcome *outcome, struct error *err)
{
    for (size_t i = 0; analyses[i]; i++)
        if (analyses[i]->finish && analyses[i]->finish(states[i], outcome, err) < 0)
            return -1;
    return 0;
}

void analyses_free(void)
{
    for (size_t i = 0; analyses[i]; i++)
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
    for (uint32_t i = 0; i < profile->metrics.count; i++)
        if (profile->metrics.at[i].name == added.name && profile->metrics.at[i].unit == added.unit)
            return i;
    char *title = metric_title(metric);
    added.title = profile_text(profile, title);
    free(title);
    vec_push(&profile->metrics, added);
    return (uint32_t)profile->metrics.count - 1;
}

void outcome_charge(struct outcome *outcome, uint32_t thread, uint32_t context, uint32_t metric,
                    double value)
{
    vec_push(&outcome->late_values, (struct late_value){thread, {context, metric, value}});
}
