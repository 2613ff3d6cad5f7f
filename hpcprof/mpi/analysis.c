/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/analysis.h"

#include "hpcprof/mpi/align.h"
#include "hpcprof/mpi/blame.h"
#include "hpcprof/mpi/counts.h"
#include "hpcprof/mpi/fold.h"

struct state {
    const struct options *options;
    struct ranks ranks;
};

static void *begin(const struct inputs *inputs, const struct options *options)
{
    struct state *state = alloc_zeroed(1, sizeof *state);
    size_t count = inputs->files.count;
    *state = (struct state){
        options,
        {.inputs = inputs, .at = alloc_zeroed(count, sizeof(struct rank)), .count = count}};
    for (size_t i = 0; i < count; i++)
        state->ranks.at[i] =
            (struct rank){.number = -1, .run = inputs->files.at[i].run, .input = i};
    return state;
}

static void prepare(void *state, size_t input, struct measurement *file)
{
    (void)input;
    if (!((struct state *)state)->options->mpi_internals)
        fold_mpi_internals(file);
}

static int collect(void *argument, const struct merged_input *input, struct error *err)
{
    struct state *state = argument;
    return state->options->dry_run ? 0 : ranks_collect(&state->ranks, input, err);
}

static void explain_waits(const struct world *world)
{
    struct alignment alignment;
    align_ranks(&alignment, world);
    delay_list delays = delays_find(world, &alignment.meetings);
    alignment_free(&alignment);
    struct explanations explanations = causes_explain(world, &delays);
    blame_assign(world, &delays, &explanations);
    explanations_free(&explanations);
    vec_free(&delays);
}

static int finish(void *state, struct outcome *outcome, struct error *err)
{
    struct ranks *ranks = &((struct state *)state)->ranks;
    if (ranks_map(ranks, err) < 0)
        return -1;
    for (size_t i = 0; i < ranks->count; i++)
        ranks->at[i].first_thread = outcome->first_thread_of_input[i];
    for (uint32_t run = 0; run < outcome->inputs->chosen.runs.count; run++) {
        struct world world = {.all = ranks, .outcome = outcome};
        for (size_t i = 0; i < ranks->count; i++)
            if (ranks->at[i].run == run && ranks->at[i].number >= 0)
                vec_push(&world.ranks, &ranks->at[i]); /* NOLINT(bugprone-sizeof-expression) */
        if (world.ranks.count > 1)
            explain_waits(&world);
        vec_free(&world.ranks);
    }
    counts_add_tables(ranks, outcome);
    return 0;
}

static void free_state(void *state)
{
    ranks_free(&((struct state *)state)->ranks);
    free(state);
}

const struct analysis mpi_analysis = {
    .begin = begin, .prepare = prepare, .collect = collect, .finish = finish, .free = free_state};
