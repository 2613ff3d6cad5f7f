/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/spread.h"

/* Of the threads that have a value. */
struct spread_cell {
    size_t threads;
    struct spread_summary summary;
};

/* The inclusive one, which the exclusive one follows. A metric's lie together, so that one with
 * few values takes few pages. */
static struct spread_cell *cells_of(const struct spread *spread, uint32_t node, size_t metric)
{
    return &spread->cells[2 * (metric * spread->thread.layout->nodes.count + node)];
}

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
    if (value == 0)
        return;
    if (cell->threads++ == 0 || value < cell->summary.min)
        cell->summary.min = value;
    if (value > cell->summary.max)
        cell->summary.max = value;
    cell->summary.squares += value * value;
}

void spread_add_thread(struct spread *spread, const struct db_value *values, size_t count)
{
    struct tally *thread = &spread->thread;
    tally_add(thread, values, count);
    tally_sum(thread, EXCLUSIVE_AS_HPCVIEWER);
    for (size_t i = 0; i < thread->touched.count; i++) {
        uint32_t node = thread->touched.at[i];
        for (size_t metric = 0; metric < thread->metric_count; metric++) {
            if (tally_is_zero(thread, node, metric))
                continue;
            struct spread_cell *cells = cells_of(spread, node, metric);
            add_value(&cells[0], tally_value(thread, node, metric, false));
            add_value(&cells[1], tally_value(thread, node, metric, true));
        }
    }
    tally_clear(thread);
    spread->thread_count++;
}

struct spread_summary spread_at(const struct spread *spread, uint32_t node, size_t metric,
                                bool exclusive)
{
    struct spread_cell cell = cells_of(spread, node, metric)[exclusive];
    if (cell.threads < spread->thread_count)
        cell.summary.min = 0;
    return cell.summary;
}
