/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/mpi/analysis.h"

#include <math.h>
#include <stdatomic.h>

#include "hpcprof/mpi/align.h"
#include "hpcprof/mpi/blame.h"
#include "hpcprof/mpi/counts.h"
#include "hpcprof/mpi/fold.h"
#include "hpcprof/mpi/records.h"

struct state {
    const struct options *options;
    struct ranks ranks;
    clock_list clocks;
    struct waits waits;
    struct verdicts verdicts;
    uint64_t *blamed; /* by verdict; NULL if nobody waited */
    struct {
        uint32_t wait, blame;
    } metrics;
    _Atomic bool has_dropped_records;
};

static void *begin(const struct team *team, const struct inputs *inputs,
                   const struct options *options)
{
    struct state *state = alloc_zeroed(1, sizeof *state);
    state->options = options;
    ranks_init(&state->ranks, team, inputs);
    waits_init(&state->waits, team);
    verdicts_init(&state->verdicts, team);
    return state;
}

static void prepare(void *state, struct measurement *file, struct notes *notes)
{
    (void)notes;
    if (!((struct state *)state)->options->mpi_internals)
        fold_mpi_internals(file);
}

static int collect(void *state, const struct merged_input *input, struct error *err)
{
    counts_note_messages(input);
    return records_collect(&((struct state *)state)->ranks, input, err);
}

static uint32_t add_metric(struct outcome *outcome, const char *name)
{
    return outcome_metric(outcome,
                          &(struct measurement_metric){.name = (char *)name, .unit = UNIT_SECONDS});
}

static void add_names(struct state *state, struct outcome *outcome)
{
    if (team_leads(outcome->team)) {
        state->metrics.wait = add_metric(outcome, "mpi_wait");
        state->metrics.blame = add_metric(outcome, "mpi_blame");
        for (enum reason reason = 0; reason < REASON_KINDS; reason++)
            profile_text(outcome->profile, reason_names[reason]);
    }
    team_share_leaders(outcome->team, &state->metrics, sizeof state->metrics);
    profile_share(outcome->profile, outcome->team);
}

static int explain_waits(struct state *state, struct outcome *outcome, struct error *err)
{
    add_names(state, outcome);
    if (verdicts_reach(&state->verdicts, &state->ranks, &state->waits, err) < 0)
        return -1;
    state->blamed = alloc_zeroed(state->verdicts.list.count, sizeof *state->blamed);
    return blame_follow(state->blamed, &state->ranks, &state->waits, &state->verdicts, err);
}

static int settle(void *argument, struct outcome *outcome, struct error *err)
{
    struct state *state = argument;
    if (ranks_open(&state->ranks, outcome, err) < 0)
        return -1;
    if (!state->ranks.has_world)
        return 0;
    if (align_ranks(&state->clocks, &state->ranks, err) < 0 ||
        waits_find(&state->waits, &state->ranks, err) < 0)
        return -1;
    return state->waits.ranks_that_waited ? explain_waits(state, outcome, err) : 0;
}

/* These are the largest scratch files, and the database is about to need their room. Removing them
 * takes a while, so the first worker to emit does it as the others go on. */
static void drop_records(struct state *state)
{
    if (state->has_dropped_records || atomic_exchange(&state->has_dropped_records, true))
        return;
    shelf_free(&state->ranks.shelf);
    shelf_free(&state->waits.delays);
}

static int emit(void *argument, struct emission *emission, struct cursor own, struct error *err)
{
    (void)err;
    struct state *state = argument;
    drop_records(state);
    const struct rank *rank = &state->ranks.at[emission->input];
    struct rank_waits waits = waits_of_rank(&state->waits, emission->input);
    counts_emit_calls(emission, rank, own, &waits);
    if (!state->blamed)
        return 0;
    for (size_t i = 0; i < waits.waitings.count; i++) {
        const struct waiting *waiting = &waits.waitings.at[i];
        emission_charge(emission, waiting->thread, waiting->context, state->metrics.wait,
                        rint(waiting->ns) / 1e9);
    }
    blame_charge(emission, state->metrics.blame, &state->verdicts, state->blamed);
    return 0;
}

static void free_state(void *argument)
{
    struct state *state = argument;
    free(state->blamed);
    verdicts_free(&state->verdicts);
    waits_free(&state->waits);
    clock_list_free(&state->clocks);
    ranks_free(&state->ranks);
    free(state);
}

const struct analysis mpi_analysis = {.begin = begin,
                                      .prepare = prepare,
                                      .collect = collect,
                                      .settle = settle,
                                      .emit = emit,
                                      .free = free_state};
