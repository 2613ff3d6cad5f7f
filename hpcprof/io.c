/* SPDX-License-Identifier: BSD-3-Clause */
/* I/O by thread, calling line and file. */
#include "hpcprof/analysis.h"
#include "lib/measurement/io_format.h"

struct entry {
    uint32_t thread;
    uint32_t place; /* a frame, and then its line's context; or none */
    uint32_t path;
    uint64_t amounts[IO_CELL_COUNT]; /* from IO_CELL_READS */
};

struct process_io {
    VEC(struct entry) entries;
    struct strtab paths;
};

struct state {
    size_t count;
    struct process_io of_input[];
};

static void *begin(const struct inputs *inputs, const struct options *options)
{
    (void)options;
    struct state *state =
        alloc_zeroed(1, sizeof *state + inputs->files.count * sizeof(struct process_io));
    state->count = inputs->files.count;
    return state;
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return COMPARE(a->thread, b->thread) ?: COMPARE(a->path, b->path) ?: COMPARE(a->place, b->place);
}

static void sum_equal_entries(struct process_io *io)
{
    vec_sort(&io->entries, compare_entries);
    size_t kept = 0;
    for (size_t i = 0; i < io->entries.count; i++) {
        const struct entry *entry = &io->entries.at[i];
        if (!kept || compare_entries(&io->entries.at[kept - 1], entry))
            io->entries.at[kept++] = *entry;
        else
            for (size_t cell = IO_CELL_READS; cell < IO_CELL_COUNT; cell++)
                io->entries.at[kept - 1].amounts[cell] += entry->amounts[cell];
    }
    io->entries.count = kept;
}

static int collect(void *state, const struct merged_input *input, struct error *err)
{
    (void)err;
    struct process_io *io = &((struct state *)state)->of_input[input->input];
    const struct measurement_table *table =
        measurement_find_table(input->file, IO_TABLE, IO_COLUMNS);
    for (size_t i = 0; table && i < table->threads.count; i++) {
        const uint64_t *row = measurement_row(table, i);
        uint64_t node = row[IO_CELL_NODE];
        struct entry entry = {
            .thread = table->threads.at[i],
            .place = node == MEASUREMENT_NONE ? DATABASE_NONE : input->frames[node],
            .path = strtab_add(&io->paths, strtab_get(&table->texts, (uint32_t)row[IO_CELL_PATH])),
        };
        memcpy(entry.amounts, row, sizeof entry.amounts);
        vec_push(&io->entries, entry);
    }
    sum_equal_entries(io);
    return 0;
}

static void add_rows(struct process_io *io, size_t input, struct outcome *outcome)
{
    for (struct entry *entry = io->entries.at; entry < io->entries.at + io->entries.count; entry++)
        if (entry->place != DATABASE_NONE)
            entry->place = outcome->line_of_frame[entry->place];
    sum_equal_entries(io);
    for (size_t i = 0; i < io->entries.count; i++) {
        const struct entry *entry = &io->entries.at[i];
        union db_cell cells[] = {
            CELL(outcome->first_thread_of_input[input] + entry->thread),
            CELL_INDEX(entry->place),
            CELL(profile_text(outcome->profile, strtab_get(&io->paths, entry->path))),
            CELL(entry->amounts[IO_CELL_READS]),
            CELL(entry->amounts[IO_CELL_WRITES]),
            CELL(entry->amounts[IO_CELL_BYTES_READ]),
            CELL(entry->amounts[IO_CELL_BYTES_WRITTEN]),
            CELL_REAL((double)entry->amounts[IO_CELL_TIME_NS] / 1e9),
        };
        profile_add_row(outcome->profile, TABLE_IO, cells);
    }
}

static int finish(void *argument, struct outcome *outcome, struct error *err)
{
    (void)err;
    struct state *state = argument;
    for (size_t input = 0; input < state->count; input++)
        if (state->of_input[input].entries.count)
            add_rows(&state->of_input[input], input, outcome);
    return 0;
}

static void free_state(void *argument)
{
    struct state *state = argument;
    for (size_t input = 0; input < state->count; input++) {
        vec_free(&state->of_input[input].entries);
        strtab_free(&state->of_input[input].paths);
    }
    free(state);
}

const struct analysis io_analysis = {
    .begin = begin, .collect = collect, .finish = finish, .free = free_state};
