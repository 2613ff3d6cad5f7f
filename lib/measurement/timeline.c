/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/measurement/timeline.h"

#include "lib/measurement/reader.h"
#include "lib/measurement/timeline_format.h"

struct decoder {
    const struct measurement_thread *thread;
    uint64_t ticks, metric, cpu;
    uint64_t new_weight; /* or 0 */
    uint64_t weights[MEASUREMENT_MAX_METRICS][2];
};

void timeline_find_rows(struct measurement *out)
{
    const struct measurement_table *table =
        measurement_find_table(out, TIMELINE_TABLE, TIMELINE_COLUMNS);
    for (struct row_range run = {0}; table && run.end < table->threads.count;) {
        run = table_run_of_rows(table, run.end);
        vec_push(&out->threads.at[table->threads.at[run.first]].timeline.rows, run);
    }
}

static uint64_t take_bits(uint64_t *cell, unsigned count)
{
    uint64_t bits = *cell & ((1u << count) - 1);
    *cell >>= count;
    return bits;
}

static void apply_setting(struct decoder *decoder, uint64_t cell)
{
    switch ((enum timeline_setting)take_bits(&cell, TIMELINE_SETTING_BITS)) {
    case TIMELINE_METRIC:
        decoder->metric = cell;
        break;
    case TIMELINE_CPU:
        decoder->cpu = cell;
        break;
    case TIMELINE_WEIGHT:
        decoder->new_weight = cell;
        break;
    case TIMELINE_SKIP:
        decoder->ticks += cell << TIMELINE_STEP_BITS;
        break;
    }
}

/* MEASUREMENT_NONE if the file ends before the node's cost. */
static uint32_t node_of_sample(const struct measurement_thread *thread, uint64_t raw_node)
{
    const struct thread_timeline *timeline = &thread->timeline;
    uint32_t cost = raw_node < timeline->node_count ? timeline->cost_of_node[raw_node] : 0;
    if (!cost || cost > thread->costs.count || !(thread->costs.at[cost - 1].value > 0))
        return MEASUREMENT_NONE;
    return thread->costs.at[cost - 1].node;
}

static void add_sample(struct timeline *out, struct decoder *decoder, uint64_t cell, bool in_kernel)
{
    decoder->ticks += take_bits(&cell, TIMELINE_STEP_BITS);
    uint64_t metric = decoder->metric;
    if (metric >= decoder->thread->timeline.metric_count)
        return;
    uint64_t *weight = &decoder->weights[metric][in_kernel];
    *weight = decoder->new_weight ?: *weight;
    decoder->new_weight = 0;
    struct timeline_entry entry = {
        .time_ns = decoder->ticks * TIMELINE_TICK_NS,
        .value = (double)*weight * decoder->thread->timeline.scales[metric],
        .node = node_of_sample(decoder->thread, cell),
        .cpu = (uint16_t)decoder->cpu,
        .metric = (uint8_t)metric,
        .in_kernel = in_kernel,
    };
    if (entry.node != MEASUREMENT_NONE && entry.value > 0)
        vec_push(&out->entries, entry);
}

void measurement_timeline(struct timeline *out, const struct measurement *measurement,
                          size_t thread)
{
    const struct measurement_table *table =
        measurement_find_table(measurement, TIMELINE_TABLE, TIMELINE_COLUMNS);
    const struct decoder fresh = {.thread = &measurement->threads.at[thread]};
    struct decoder decoder = fresh;
    const struct thread_timeline *source = &decoder.thread->timeline;
    out->entries.count = 0;
    out->is_thinned = false;
    for (size_t i = 0; i < source->rows.count; i++)
        for (size_t row = source->rows.at[i].first; row < source->rows.at[i].end; row++) {
            uint64_t cell = *measurement_row(table, row);
            enum timeline_code code = take_bits(&cell, TIMELINE_CODE_BITS);
            if (code == TIMELINE_SETTING)
                apply_setting(&decoder, cell);
            else if (code == TIMELINE_NOTICE && cell == TIMELINE_RESTART)
                decoder = fresh;
            else if (code == TIMELINE_NOTICE)
                out->is_thinned |= cell == TIMELINE_THINNED;
            else
                add_sample(out, &decoder, cell, code == TIMELINE_IN_KERNEL);
        }
}
