/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/emit.h"

/* A task is a run of inputs, so that few and large batches reach the shelf. */
#define MAX_INPUTS_PER_TASK 256

struct emitter {
    struct outcome *outcome;
    const struct database_writer *writer;
    size_t inputs_per_task;
};

static void find_texts(struct emission *emission, const struct packed_notes *notes)
{
    emission->texts = alloc_resize(emission->texts, notes->texts.count, sizeof *emission->texts);
    emission->texts[0] = 0;
    for (size_t at = 0; at < notes->texts.count; at += strlen(notes->texts.at + at) + 1)
        emission->texts[at] =
            strtab_find(&emission->outcome->profile->draft.strings, notes->texts.at + at);
}

static union db_cell translate_cell(const struct emission *emission, char kind, union db_cell cell)
{
    const struct outcome *outcome = emission->outcome;
    switch (cell.integer == CELL_NULL ? 'i' : kind) {
    case 't':
        return CELL(emission_text(emission, cell.integer));
    case 'c':
        return CELL(outcome->line_of_frame[cell.integer]);
    case 'h':
        return CELL(emission->first_thread + cell.integer);
    case 'p':
        return CELL(emission->process);
    case 'm':
        return CELL_INDEX(outcome->metric_of_merged[cell.integer]);
    case KIND_TIME:
        return CELL(clock_convert(&outcome->clocks[emission->input], cell.integer));
    default:
        return cell;
    }
}

static void emit_rows(const struct emission *emission, const struct packed_notes *notes)
{
    for (const union db_cell *at = notes->rows.at; at < notes->rows.at + notes->rows.count;) {
        enum table_id table = at++->integer;
        const struct row_shape *shape = row_shape(table);
        union db_cell cells[TABLE_MAX_WIDTH];
        bool has_metric = true;
        for (size_t i = 0; i < shape->width; i++) {
            cells[i] = translate_cell(emission, shape->kinds[i], *at++);
            has_metric &= shape->kinds[i] != 'm' || cells[i].integer != CELL_NULL;
        }
        if (has_metric)
            batch_add_row(emission->batch, table, cells);
    }
    for (size_t i = 0; i < notes->quality.count; i++) {
        const struct db_quality *from = &notes->quality.at[i];
        struct db_quality row = {emission->process, emission_text(emission, from->name),
                                 emission_text(emission, from->text), .value = from->value};
        batch_add(emission->batch, STREAM_QUALITY, &row, sizeof row);
    }
}

/* Gives each thread room for its own values and then its charges, and puts those there. */
static struct db_value *place_charges(const struct emission *emission, struct db_thread *threads,
                                      size_t thread_count, const struct packed_notes *notes)
{
    struct db_value *values =
        alloc_resize(NULL, notes->values.count + emission->charges.count, sizeof *values);
    const struct charge *charges = emission->charges.at;
    for (size_t i = 0; i < emission->charges.count; i++)
        threads[charges[i].thread].first_value++;
    for (size_t i = 0, first = 0; i < thread_count; i++) {
        size_t room = threads[i].value_count + threads[i].first_value;
        threads[i].first_value = first;
        first += room;
    }
    for (size_t i = 0; i < emission->charges.count; i++) {
        struct db_thread *thread = &threads[charges[i].thread];
        values[thread->first_value + thread->value_count++] = charges[i].value;
    }
    return values;
}

static void emit_values(const struct emitter *emitter, const struct emission *emission,
                        const struct packed_notes *notes)
{
    const struct outcome *outcome = emitter->outcome;
    const merged_threads *own = merged_threads_of(outcome->merged, emission->input);
    struct db_thread *threads = outcome->profile->draft.threads.at + emission->first_thread;
    for (size_t i = 0; i < own->count; i++)
        threads[i].value_count = own->at[i].value_count;
    struct db_value *all = place_charges(emission, threads, own->count, notes);
    const struct db_value *from = notes->values.at;
    for (size_t i = 0; i < own->count; i++) {
        struct db_value *values = all + threads[i].first_value;
        for (size_t k = 0; k < own->at[i].value_count; k++, from++)
            values[k] = (struct db_value){outcome->line_of_frame[from->context],
                                          outcome->metric_of_merged[from->metric], from->value};
        threads[i].value_count =
            database_writer_combine(emitter->writer, values, threads[i].value_count);
        batch_add(emission->batch, STREAM_VALUES, values, threads[i].value_count * sizeof *values);
    }
    free(all);
}

static int emit_process(const struct emitter *emitter, struct emission *emission, size_t input,
                        struct error *err)
{
    struct outcome *outcome = emitter->outcome;
    emission->input = input;
    emission->process = outcome->process_of_input[input];
    emission->first_thread = outcome->first_thread_of_input[input];
    emission->charges.count = 0;
    struct cursor bytes = shelf_get(&outcome->merged->notes, input);
    struct packed_notes notes = notes_unpack(analyses_skip(bytes));
    find_texts(emission, &notes);
    emit_rows(emission, &notes);
    if (analyses_emit(emission, bytes, err) < 0)
        return -1;
    emit_values(emitter, emission, &notes);
    return batch_relieve(emission->batch, &outcome->rows, err);
}

static int emit_task(void *state, size_t task, struct error *err)
{
    const struct emitter *emitter = state;
    struct outcome *outcome = emitter->outcome;
    struct range own = outcome->inputs->own;
    size_t first = own.first + task * emitter->inputs_per_task;
    struct batch batch = {.place = LEADERS_PLACE + 1 + first};
    struct emission emission = {outcome, .batch = &batch};
    int rc = 0;
    for (size_t i = first; rc == 0 && i < own.end && i < first + emitter->inputs_per_task; i++)
        if (outcome->process_of_input[i] != DATABASE_NONE)
            rc = emit_process(emitter, &emission, i, err);
    free(emission.texts);
    vec_free(&emission.charges);
    return batch_finish(&batch, &outcome->rows, rc, err);
}

int emit_processes(struct outcome *outcome, const struct database_writer *writer, struct error *err)
{
    size_t count = outcome->inputs->own.end - outcome->inputs->own.first;
    size_t per_task = team_turn(outcome->team, count, MAX_INPUTS_PER_TASK);
    struct emitter emitter = {outcome, writer, per_task};
    return shelf_open(&outcome->merged->notes, SHELF_OWN, err)
               ?: team_work(outcome->team, "writing threads",
                            (struct range){0, (count + per_task - 1) / per_task}, emit_task,
                            &emitter, err);
}
