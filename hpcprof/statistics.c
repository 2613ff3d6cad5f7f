/* SPDX-License-Identifier: BSD-3-Clause */
/* Process statistics as Perfetto's counter tracks, threads' names, and the node's other processes.
 */
#include "hpcprof/analysis.h"
#include "lib/base/text.h"
#include "lib/measurement/statistics_format.h"

#define STATISTIC_NAME(id, name) name,
static const char *const statistic_names[] = {STATISTICS(STATISTIC_NAME)};

struct change {
    uint64_t time_ns;
    int64_t value;
};

/* Of one input, and once they are settled, of all before it. */
struct counts {
    uint64_t tracks, changes;
};

static void *begin(const struct team *team, const struct inputs *inputs,
                   const struct options *options)
{
    (void)team, (void)options;
    return alloc_zeroed(inputs->files.count, sizeof(struct counts));
}

/* For each track: the handles of its name and unit, and its changes in order of time. */
static struct counts note_changes(struct notes *notes, const struct measurement_table *table)
{
    VEC(struct change) changes[STATISTIC_COUNT] = {0};
    for (size_t i = 0; table && i < table->threads.count; i++) {
        const uint64_t *row = measurement_row(table, i);
        if (row[1] < STATISTIC_COUNT)
            vec_push(&changes[row[1]], (struct change){row[0], (int64_t)row[2]});
    }
    struct counts counts = {0};
    for (size_t i = 0; i < STATISTIC_COUNT; i++) {
        if (!changes[i].count)
            continue;
        bool is_size = text_starts_with(statistic_names[i], "mem.");
        uint32_t texts[2] = {notes_text(notes, statistic_names[i])};
        texts[1] = notes_text(notes, is_size ? "bytes" : "");
        parcel_put(&notes->bytes, &texts);
        parcel_put_array(&notes->bytes, &changes[i]);
        counts.tracks++;
        counts.changes += changes[i].count;
        vec_free(&changes[i]);
    }
    return counts;
}

static void note_namings(struct notes *notes, const struct measurement_table *table)
{
    for (size_t i = 0; table && i < table->threads.count; i++) {
        const uint64_t *row = measurement_row(table, i);
        char name[17] = "";
        memcpy(name, row + 1, 2 * sizeof *row);
        union db_cell cells[] = {CELL(table->threads.at[i]), CELL(row[0]),
                                 CELL(notes_text(notes, name))};
        notes_add_row(notes, TABLE_THREAD_NAME, cells);
    }
}

static void note_neighbours(struct notes *notes, const struct measurement_table *table)
{
    for (size_t i = 0; table && i < table->threads.count; i++) {
        const uint64_t *row = measurement_row(table, i);
        uint32_t name = notes_text(notes, strtab_get(&table->texts, (uint32_t)row[1]));
        char state[2] = {*strtab_get(&table->texts, (uint32_t)row[2])};
        union db_cell cells[] = {CELL(0),
                                 CELL(row[0]),
                                 CELL(name),
                                 CELL(notes_text(notes, state)),
                                 CELL(row[3]),
                                 CELL(row[4]),
                                 CELL(row[5]),
                                 CELL_REAL((double)row[6] / 1e9),
                                 CELL_REAL((double)row[7] / 1e9)};
        notes_add_row(notes, TABLE_NEIGHBOUR, cells);
    }
}

static int collect(void *counts, const struct merged_input *input, struct error *err)
{
    (void)err;
    const struct measurement *file = input->file;
    struct notes *notes = input->notes;
    ((struct counts *)counts)[input->input] =
        note_changes(notes, measurement_find_table(file, STATISTIC_TABLE, STATISTIC_COLUMNS));
    note_namings(notes, measurement_find_table(file, THREAD_NAME_TABLE, THREAD_NAME_COLUMNS));
    note_neighbours(notes, measurement_find_table(file, NEIGHBOUR_TABLE, NEIGHBOUR_COLUMNS));
    return 0;
}

static int settle(void *state, struct outcome *outcome, struct error *err)
{
    (void)err;
    struct counts *counts = state, sum = {0};
    team_share_ranges(outcome->team, counts, sizeof *counts, outcome->inputs->own);
    for (size_t i = 0; i < outcome->inputs->files.count; i++) {
        struct counts own = counts[i];
        counts[i] = sum;
        sum.tracks += own.tracks;
        sum.changes += own.changes;
    }
    return 0;
}

static int emit(void *counts, struct emission *emission, struct cursor own, struct error *err)
{
    (void)err;
    const struct process_clock *clock = &emission->outcome->clocks[emission->input];
    for (struct counts next = ((struct counts *)counts)[emission->input]; own.left; next.tracks++) {
        uint32_t texts[2];
        VIEW(struct change) changes;
        parcel_take(&own, &texts);
        parcel_take_view(&own, &changes);
        union db_cell track[] = {
            CELL(next.tracks), CELL(emission_text(emission, texts[0])), CELL(emission->process),
            texts[1] ? CELL(emission_text(emission, texts[1])) : CELL(CELL_NULL)};
        batch_add_row(emission->batch, TABLE_PROCESS_COUNTER_TRACK, track);
        for (const struct change *at = changes.at; at < changes.at + changes.count; at++) {
            union db_cell cells[] = {CELL(next.changes++), CELL(clock_convert(clock, at->time_ns)),
                                     CELL(next.tracks), CELL_REAL((double)at->value)};
            batch_add_row(emission->batch, TABLE_COUNTER, cells);
        }
    }
    return 0;
}

const struct analysis statistics_analysis = {
    .begin = begin, .collect = collect, .settle = settle, .emit = emit, .free = free};
