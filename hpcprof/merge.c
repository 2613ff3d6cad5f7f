/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/merge.h"

#include "hpcprof/analysis.h"

/* One process on its way into the merged tree. */
struct arrival {
    struct measurement file;
    uint8_t *uses;     /* enum frame_use, by node */
    uint64_t *samples; /* by node */
    struct merged_metric *metrics;
    struct notes notes;
};

static void survey_table(struct arrival *arrival, const struct measurement_table *table)
{
    for (uint32_t column = 0; column < table->column_count; column++) {
        char kind = table->kinds[column];
        for (size_t row = 0;
             (kind == COLUMN_NODE || kind == COLUMN_OTHER_NODE) && row < table->threads.count;
             row++)
            if (measurement_row(table, row)[column] != MEASUREMENT_NONE)
                arrival->uses[measurement_row(table, row)[column]] = USE_SAMPLED;
    }
}

/* Finds the nodes that lead to a cost, and counts the samples. */
static void survey(struct arrival *arrival)
{
    const struct measurement *file = &arrival->file;
    for (size_t t = 0; t < file->threads.count; t++) {
        const struct measurement_thread *thread = &file->threads.at[t];
        if (thread->last_node != MEASUREMENT_NONE)
            arrival->uses[thread->last_node] = USE_SAMPLED;
        for (size_t i = 0; i < thread->costs.count; i++) {
            const struct measurement_cost *cost = &thread->costs.at[i];
            arrival->metrics[cost->metric].samples += cost->samples;
            if (cost->value > 0) {
                arrival->uses[cost->node] = USE_SAMPLED;
                arrival->samples[cost->node] += cost->samples;
                arrival->metrics[cost->metric].has_cost = true;
            }
        }
    }
    for (size_t i = 0; i < file->tables.count; i++)
        survey_table(arrival, &file->tables.at[i]);
    for (size_t i = file->nodes.count; i--;) {
        uint32_t parent = file->nodes.at[i].parent;
        if (arrival->uses[i] && parent != MEASUREMENT_NONE && !arrival->uses[parent])
            arrival->uses[parent] = USE_CALLER;
    }
}

static struct renumbering add_to_tree(struct merged_tree *tree, struct arrival *arrival,
                                      uint64_t input)
{
    const struct measurement *file = &arrival->file;
    size_t count = file->nodes.count;
    arrival->uses = alloc_zeroed(count, sizeof *arrival->uses);
    arrival->samples = alloc_zeroed(count, sizeof *arrival->samples);
    arrival->metrics = alloc_zeroed(file->metrics.count, sizeof *arrival->metrics);
    for (size_t i = 0; i < file->metrics.count; i++)
        arrival->metrics[i] =
            (struct merged_metric){file->metrics.at[i], .first_seen = input << 32 | i};
    survey(arrival);
    struct tree_part part = {{file->nodes.at, count},
                             {arrival->uses, count},
                             {arrival->samples, count},
                             {file->modules.at, file->modules.count},
                             {arrival->metrics, file->metrics.count}};
    struct renumbering numbers = tree_add(tree, &part);
    free(arrival->uses);
    free(arrival->samples);
    free(arrival->metrics);
    return numbers;
}

static struct merged_thread note_thread(const struct merged_input *input,
                                        const struct measurement_thread *thread)
{
    struct merged_thread out = {.number = thread->number, .tid = thread->tid};
    memcpy(out.name, thread->name, sizeof thread->name);
    notes_text(input->notes, out.name);
    out.last_frame = renumber(input->frames, thread->last_node);
    for (size_t i = 0; i < thread->costs.count; i++) {
        const struct measurement_cost *cost = &thread->costs.at[i];
        if (!(cost->value > 0))
            continue;
        vec_push(&input->notes->values,
                 (struct db_value){input->frames[cost->node], input->metrics[cost->metric],
                                   cost->value});
        out.value_count++;
    }
    return out;
}

static int take_notes(struct merged *merged, const struct merged_input *input, struct error *err)
{
    merged_threads *threads = merged_threads_of(merged, input->input);
    threads->count = input->file->threads.count;
    threads->at = alloc_zeroed(threads->count, sizeof *threads->at);
    for (size_t i = 0; i < threads->count; i++)
        threads->at[i] = note_thread(input, &input->file->threads.at[i]);
    if (analyses_collect(input, err) < 0)
        return -1;
    struct notes *notes = input->notes;
#pragma omp critical(merged_texts)
    strtab_add_all(&merged->tree.texts, notes->texts.bytes.at, notes->texts.bytes.count);
    notes_pack(notes);
    return shelf_put(&merged->notes, input->input, &notes->bytes, err);
}

static void note_failure(struct merged *merged, size_t input, const char *message)
{
#pragma omp critical(merged_failures)
    {
        parcel_put(&merged->failures, &input);
        parcel_put_text(&merged->failures, message);
    }
}

static int merge_input(void *state, size_t input, struct error *err)
{
    struct merged *merged = state;
    struct arrival arrival = {0};
    const struct measurement *file = &arrival.file;
    if (measurement_load(&arrival.file, merged->inputs->files.at[input].process->path, err) < 0) {
        note_failure(merged, input, err->text); /* the other ranks are still worth having */
        return 0;
    }
    merged->processes[input] = (struct merged_process){
        .is_read = true,
        .is_cut = file->ignored_bytes,
        .state = file->status.state,
        .code = file->status.code,
        .thread_count = (uint32_t)file->threads.count,
        .elapsed_ns = file->status.elapsed_ns,
    };
    analyses_prepare(&arrival.file, &arrival.notes);
    struct renumbering numbers = add_to_tree(&merged->tree, &arrival, input);
    struct merged_input result = {
        input, file, numbers.frames.at, numbers.modules.at, numbers.metrics.at, &arrival.notes};
    int rc = merged->takes_notes ? take_notes(merged, &result, err) : 0;
    renumbering_free(&numbers);
    notes_free(&arrival.notes);
    measurement_free(&arrival.file);
    return rc;
}

int merge_inputs(struct merged *out, const struct team *team, const struct inputs *inputs,
                 bool takes_notes, struct error *err)
{
    *out = (struct merged){
        .inputs = inputs,
        .takes_notes = takes_notes,
        .processes = alloc_zeroed(inputs->files.count, sizeof *out->processes),
        .threads = alloc_zeroed(inputs->own.end - inputs->own.first, sizeof *out->threads),
    };
    shelf_init(&out->notes, team, "notes");
    if (team_work(team, "reading measurements", inputs->own, merge_input, out, err) < 0)
        return -1;
    out->on_leader = tree_reduce(&out->tree, team);
    team_share_ranges(team, out->processes, sizeof *out->processes, inputs->own);
    team_gather(team, &out->failures);
    return 0;
}
