/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/timeline/timeline.h"

#include <stdlib.h>
#include <string.h>

#include "hpcrun/runtime/part.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/runtime/sample.h"
#include "lib/measurement/timeline_format.h"

/* After this many samples, an entry is worth at least this share of its thread's cost so far. Then
 * n samples leave RESOLUTION * (1 + ln(n / RESOLUTION)) entries, which is 20,000 for a day at 200
 * Hz. */
#define RESOLUTION 2048
#define QUANTUM_BITS 5 /* so that the weight seldom changes */
#define ROUNDING_SHARE 16
#define MAX_WORDS_OF_ENTRY 14

static const struct table_spec *table;

static bool start(void)
{
    table = rows_declare(TIMELINE_TABLE, TIMELINE_COLUMNS);
    return true;
}

static void thread_start(struct thread *thread)
{
    memset(&thread->timeline, 0,
           offsetof(struct thread_timeline_state, metrics) +
               process.metric_count * sizeof(struct timeline_metric));
    thread->timeline.discards = thread->rows.discards;
}

static void put(struct thread *thread, enum timeline_code code, uint64_t rest)
{
    rows_add(thread, table, &(uint64_t){rest << TIMELINE_CODE_BITS | code});
}

static void set(struct thread *thread, enum timeline_setting setting, uint64_t number)
{
    put(thread, TIMELINE_SETTING, number << TIMELINE_SETTING_BITS | setting);
}

/* The weight of the entry that this sample becomes, or 0. A sample is chosen as the running sum
 * passes a multiple of the quantum, so its chance follows its value and no context is favoured. */
static uint64_t thin(struct thread_timeline_state *state, struct timeline_metric *metric,
                     uint64_t value)
{
    state->metrics_in_use += !metric->total;
    metric->total += value;
    uint64_t quantum = metric->total / RESOLUTION * state->metrics_in_use;
    if (state->sample_count++ < RESOLUTION || value >= quantum)
        return value;
    int spare_bits = 64 - __builtin_clzll(quantum) - QUANTUM_BITS;
    if (spare_bits > 0)
        quantum = quantum >> spare_bits << spare_bits;
    metric->credit += value;
    if (metric->credit < quantum)
        return 0;
    metric->credit -= quantum;
    return quantum;
}

/* Weights that only jitter are written as the last one, while the errors cancel. */
static void set_weight(struct thread *thread, struct timeline_metric *metric, bool in_kernel,
                       uint64_t weight)
{
    uint64_t *last = &metric->weights[in_kernel];
    int64_t rounding = metric->rounding + (int64_t)(weight - *last);
    if (weight == *last || (*last && (uint64_t)llabs(rounding) <= weight / ROUNDING_SHARE))
        metric->rounding = rounding;
    else
        set(thread, TIMELINE_WEIGHT, *last = weight);
}

static void restart(struct thread *thread)
{
    struct thread_timeline_state *state = &thread->timeline;
    state->discards = thread->rows.discards;
    state->ticks = state->metric = state->cpu = state->is_thinned = 0;
    for (uint32_t i = 0; i < process.metric_count; i++)
        state->metrics[i].weights[0] = state->metrics[i].weights[1] = 0;
    put(thread, TIMELINE_NOTICE, TIMELINE_RESTART);
}

static void write_entry(struct thread *thread, const struct timeline_point *point, uint64_t weight)
{
    struct thread_timeline_state *state = &thread->timeline;
    if (state->discards != thread->rows.discards)
        restart(thread);
    if (weight != point->value && !state->is_thinned) {
        state->is_thinned = true;
        put(thread, TIMELINE_NOTICE, TIMELINE_THINNED);
    }
    if (point->metric != state->metric)
        set(thread, TIMELINE_METRIC, state->metric = point->metric);
    if (point->cpu != state->cpu)
        set(thread, TIMELINE_CPU, state->cpu = point->cpu);
    set_weight(thread, &state->metrics[point->metric], point->in_kernel, weight);

    uint64_t ticks = point->time_ns / TIMELINE_TICK_NS;
    uint64_t step = ticks > state->ticks ? ticks - state->ticks : 0;
    state->ticks += step;
    if (step >> TIMELINE_STEP_BITS)
        set(thread, TIMELINE_SKIP, step >> TIMELINE_STEP_BITS);
    put(thread, point->in_kernel ? TIMELINE_IN_KERNEL : TIMELINE_IN_USER,
        (uint64_t)point->node << TIMELINE_STEP_BITS | step % (1 << TIMELINE_STEP_BITS));
}

void timeline_add(struct thread *thread, const struct timeline_point *point)
{
    struct thread_timeline_state *state = &thread->timeline;
    uint64_t weight = process.settings.trace || !point->value
                          ? point->value
                          : thin(state, &state->metrics[point->metric], point->value);
    if (!weight)
        return;
    /* Cells build on one another, so an entry is queued whole or not at all. */
    if (ROWS_WORDS - rows_waiting(&thread->rows) > MAX_WORDS_OF_ENTRY)
        write_entry(thread, point, weight);
    else
        thread_count(thread, COUNT_DROPPED_ROWS, 1);
}

static void sampled(struct sample *sample, uint32_t metric, uint64_t value)
{
    timeline_add(sample->thread, &(struct timeline_point){sample->start_ns, value, sample->node,
                                                          metric, sample->cpu, sample->in_kernel});
}

const struct part timeline_part = {
    .start = start, .thread_start = thread_start, .sampled = sampled};
