/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/spread.h"

/* Of the threads that have a value, in ticks. Welford's method, since a sum of squares leaves
 * rounding noise where threads are equal. */
struct spread_cell {
    double threads, mean, squared_deviations, min, max;
};

void spread_init(struct spread *out, const struct database *db, const struct layout *layout)
{
    *out = (struct spread){
        .cells = alloc_zeroed(2 * layout->nodes.count * db->metrics.count, sizeof *out->cells)};
    tally_init(&out->thread, db, layout);
}

void spread_free(struct spread *spread)
{
    tally_free(&spread->thread);
    free(spread->cells);
}

static void add_value(struct spread_cell *cell, double value)
{
    if (value < cell->min || cell->threads == 0)
        cell->min = value;
    if (value > cell->max)
        cell->max = value;
    double step = value - cell->mean;
    cell->mean += step / ++cell->threads;
    cell->squared_deviations += step * (value - cell->mean);
}

void spread_add_thread(struct spread *spread, const struct db_value *values, size_t count)
{
    struct tally *thread = &spread->thread;
    tally_add(thread, values, count);
    tally_sum(thread, EXCLUSIVE_AS_HPCVIEWER);
    for (size_t i = 0; i < thread->touched.count; i++) {
        size_t first = tally_cell(thread, thread->touched.at[i], 0);
        for (size_t cell = first; cell < first + 2 * thread->metric_count; cell++)
            if (thread->ticks[cell] != 0)
                add_value(&spread->cells[cell], thread->ticks[cell]);
    }
    tally_clear(thread);
    spread->thread_count++;
}

struct spread_summary spread_at(const struct spread *spread, uint32_t node, size_t metric,
                                bool exclusive)
{
    const struct spread_cell *cell =
        &spread->cells[tally_cell(&spread->thread, node, metric) + exclusive];
    if (cell->threads == 0)
        return (struct spread_summary){0};
    double all = (double)spread->thread_count, absent = all - cell->threads;
    double squares =
        cell->squared_deviations + cell->mean * cell->mean * cell->threads * absent / all;
    double scale = spread->thread.ticks_per_unit[metric];
    return (struct spread_summary){sqrt(squares / all) / scale, absent > 0 ? 0 : cell->min / scale,
                                   cell->max / scale};
}
