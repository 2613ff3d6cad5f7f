/* SPDX-License-Identifier: BSD-3-Clause */
/* Process statistics as Perfetto's counter tracks, threads' names, and the node's other processes.
 */
#include "hpcprof/analysis.h"
#include "lib/measurement/statistics_format.h"

#define STATISTIC_NAME(id, name) name,
static const char *const statistic_names[] = {STATISTICS(STATISTIC_NAME)};

struct change {
    uint64_t time_ns;
    int64_t value;
};

struct naming {
    uint64_t time_ns;
    uint32_t thread;
    char name[17];
};

struct neighbour {
    uint64_t pid, threads, cpu, rss, cpu_ns, age_ns;
    char name[64], state[2];
};

struct process_statistics {
    VEC(struct change) changes[STATISTIC_COUNT];
    VEC(struct naming) namings;
    VEC(struct neighbour) neighbours;
};

struct state {
    size_t count;
    struct process_statistics of_input[];
};

static void *begin(const struct inputs *inputs, const struct options *options)
{
    (void)options;
    size_t count = inputs->files.count;
    struct state *state = alloc_zeroed(1, sizeof *state + count * sizeof *state->of_input);
    state->count = count;
    return state;
}

static void collect_changes(struct process_statistics *out, const struct measurement_table *table)
{
    for (size_t i = 0; table && i < table->threads.count; i++) {
        const uint64_t *row = measurement_row(table, i);
        if (row[1] < STATISTIC_COUNT)
            vec_push(&out->changes[row[1]], (struct change){row[0], (int64_t)row[2]});
    }
}

static void collect_namings(struct process_statistics *out, const struct measurement_table *table)
{
    for (size_t i = 0; table && i < table->threads.count; i++) {
        const uint64_t *row = measurement_row(table, i);
        struct naming naming = {row[0], table->threads.at[i], ""};
        memcpy(naming.name, row + 1, 2 * sizeof *row);
        vec_push(&out->namings, naming);
    }
}

static void collect_neighbours(struct process_statistics *out,
                               const struct measurement_table *table)
{
    for (size_t i = 0; table && i < table->threads.count; i++) {
        const uint64_t *row = measurement_row(table, i);
        struct neighbour neighbour = {row[0], row[3], row[4], row[5], row[6], row[7], "", ""};
        snprintf(neighbour.name, sizeof neighbour.name, "%s",
                 strtab_get(&table->texts, (uint32_t)row[1]));
        neighbour.state[0] = *strtab_get(&table->texts, (uint32_t)row[2]);
        vec_push(&out->neighbours, neighbour);
    }
}

static int collect(void *state, const struct merged_input *input, struct error *err)
{
    (void)err;
    struct process_statistics *out = &((struct state *)state)->of_input[input->input];
    const struct measurement *file = input->file;
    collect_changes(out, measurement_find_table(file, STATISTIC_TABLE, STATISTIC_COLUMNS));
    collect_namings(out, measurement_find_table(file, THREAD_NAME_TABLE, THREAD_NAME_COLUMNS));
    collect_neighbours(out, measurement_find_table(file, NEIGHBOUR_TABLE, NEIGHBOUR_COLUMNS));
    return 0;
}

static union db_cell time_cell(const struct outcome *outcome, size_t input, uint64_t time_ns)
{
    return CELL(clock_convert(&outcome->clocks[input], time_ns));
}

static void add_tracks(const struct state *state, struct outcome *outcome)
{
    size_t track = 0;
    for (size_t input = 0; input < state->count; input++)
        for (size_t i = 0; i < STATISTIC_COUNT; i++) {
            if (!state->of_input[input].changes[i].count)
                continue;
            bool is_size = strncmp(statistic_names[i], "mem.", strlen("mem.")) == 0;
            union db_cell cells[] = {
                CELL(track++), CELL(profile_text(outcome->profile, statistic_names[i])),
                CELL(outcome->process_of_input[input]),
                is_size ? CELL(profile_text(outcome->profile, "bytes")) : CELL(CELL_NULL)};
            profile_add_row(outcome->profile, TABLE_PROCESS_COUNTER_TRACK, cells);
        }
}

/* Each track's rows lie together, in order of time. */
static void add_counters(const struct state *state, struct outcome *outcome)
{
    size_t track = 0, id = 0;
    for (size_t input = 0; input < state->count; input++)
        for (size_t i = 0; i < STATISTIC_COUNT; i++) {
            const struct change *changes = state->of_input[input].changes[i].at;
            size_t count = state->of_input[input].changes[i].count;
            for (size_t c = 0; c < count; c++) {
                union db_cell cells[] = {CELL(id++), time_cell(outcome, input, changes[c].time_ns),
                                         CELL(track), CELL_REAL((double)changes[c].value)};
                profile_add_row(outcome->profile, TABLE_COUNTER, cells);
            }
            track += count != 0;
        }
}

static void add_namings(const struct process_statistics *from, size_t input,
                        struct outcome *outcome)
{
    for (size_t i = 0; i < from->namings.count; i++) {
        const struct naming *naming = &from->namings.at[i];
        union db_cell cells[] = {CELL(outcome->first_thread_of_input[input] + naming->thread),
                                 time_cell(outcome, input, naming->time_ns),
                                 CELL(profile_text(outcome->profile, naming->name))};
        profile_add_row(outcome->profile, TABLE_THREAD_NAME, cells);
    }
}

static void add_neighbours(const struct process_statistics *from, size_t input,
                           struct outcome *outcome)
{
    for (size_t i = 0; i < from->neighbours.count; i++) {
        const struct neighbour *other = &from->neighbours.at[i];
        uint32_t name = profile_text(outcome->profile, other->name);
        union db_cell cells[] = {CELL(outcome->process_of_input[input]),
                                 CELL(other->pid),
                                 CELL(name),
                                 CELL(profile_text(outcome->profile, other->state)),
                                 CELL(other->threads),
                                 CELL(other->cpu),
                                 CELL(other->rss),
                                 CELL_REAL((double)other->cpu_ns / 1e9),
                                 CELL_REAL((double)other->age_ns / 1e9)};
        profile_add_row(outcome->profile, TABLE_NEIGHBOUR, cells);
    }
}

static int finish(void *argument, struct outcome *outcome, struct error *err)
{
    (void)err;
    const struct state *state = argument;
    add_tracks(state, outcome);
    add_counters(state, outcome);
    for (size_t input = 0; input < state->count; input++)
        add_namings(&state->of_input[input], input, outcome);
    for (size_t input = 0; input < state->count; input++)
        add_neighbours(&state->of_input[input], input, outcome);
    return 0;
}

static void free_state(void *argument)
{
    struct state *state = argument;
    for (size_t input = 0; input < state->count; input++) {
        for (size_t i = 0; i < STATISTIC_COUNT; i++)
            vec_free(&state->of_input[input].changes[i]);
        vec_free(&state->of_input[input].namings);
        vec_free(&state->of_input[input].neighbours);
    }
    free(state);
}

const struct analysis statistics_analysis = {
    .begin = begin, .collect = collect, .finish = finish, .free = free_state};
