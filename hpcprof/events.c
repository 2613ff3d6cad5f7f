/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/events.h"

#include <string.h>

#include "lib/database/derived.h"

enum {
    NAME,
    MODE,
    FIRST_NUMBER,
    NUMBERS = 6,
};

struct event_row {
    uint32_t merged_metric;
    char mode[16];
    uint64_t numbers[NUMBERS];
};

typedef VEC(struct event_row) event_rows;

struct state {
    size_t count;
    event_rows of_input[];
};

static void *begin(const struct inputs *inputs, const struct options *options)
{
    (void)options;
    struct state *state = alloc_zeroed(1, sizeof *state + inputs->files.count * sizeof(event_rows));
    state->count = inputs->files.count;
    return state;
}

static const uint64_t *last_row_named(const struct measurement_table *table, const char *name)
{
    for (size_t i = table->threads.count; i-- > 0;)
        if (!strcmp(strtab_get(&table->texts, (uint32_t)measurement_row(table, i)[NAME]), name))
            return measurement_row(table, i);
    return NULL;
}

static int collect(void *argument, const struct merged_input *input, struct error *err)
{
    (void)err;
    struct state *state = argument;
    const struct measurement *file = input->file;
    const struct measurement_table *table =
        measurement_find_table(file, EVENT_TABLE, EVENT_COLUMNS);
    for (size_t i = 0; table && i < file->metrics.count; i++) {
        const uint64_t *cells = last_row_named(table, file->metrics.at[i].name);
        if (!cells)
            continue;
        struct event_row row = {.merged_metric = input->metrics[i]};
        snprintf(row.mode, sizeof row.mode, "%s", strtab_get(&table->texts, (uint32_t)cells[MODE]));
        memcpy(row.numbers, cells + FIRST_NUMBER, sizeof row.numbers);
        vec_push(&state->of_input[input->input], row);
    }
    return 0;
}

static void add_event(struct outcome *outcome, uint32_t process, const struct event_row *row)
{
    uint32_t metric = outcome->metric_of_merged[row->merged_metric];
    if (process == DATABASE_NONE || metric == DATABASE_NONE)
        return;
    union db_cell cells[EVENT_COLUMN_COUNT] = {CELL(process), CELL(metric),
                                               CELL(profile_text(outcome->profile, row->mode))};
    for (size_t i = 0; i < NUMBERS; i++)
        cells[EVENT_ENABLED_NS + i] = CELL(row->numbers[i] & INT64_MAX);
    profile_add_row(outcome->profile, TABLE_EVENT, cells);
}

static int add_formulas(struct outcome *outcome, struct error *err)
{
    const word_list *formulas = &outcome->options->formulas;
    struct database db = profile_as_database(outcome->profile);
    derived_list checked = derived_of(&db);
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < formulas->count; i++)
        rc = derived_add(&checked, &db, formulas->at[i], err);
    vec_free(&checked);
    for (size_t i = 0; rc == 0 && i < formulas->count; i++)
        profile_add_row(outcome->profile, TABLE_FORMULA,
                        &CELL(profile_text(outcome->profile, formulas->at[i])));
    return rc;
}

static int finish(void *argument, struct outcome *outcome, struct error *err)
{
    const struct state *state = argument;
    for (size_t input = 0; input < state->count; input++)
        for (size_t i = 0; i < state->of_input[input].count; i++)
            add_event(outcome, outcome->process_of_input[input], &state->of_input[input].at[i]);
    return add_formulas(outcome, err);
}

static void free_state(void *argument)
{
    struct state *state = argument;
    for (size_t i = 0; i < state->count; i++)
        vec_free(&state->of_input[i]);
    free(state);
}

const struct analysis events_analysis = {
    .begin = begin, .collect = collect, .finish = finish, .free = free_state};
