/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/data/objects.h"
#include "hpcprof/data/store.h"

struct state {
    struct store store;
    object_list objects; /* on the leader */
    size_t object_count;
};

static void *begin(const struct team *team, const struct inputs *inputs,
                   const struct options *options)
{
    (void)team, (void)inputs, (void)options;
    return alloc_zeroed(1, sizeof(struct state));
}

static void prepare(void *state, struct measurement *file, struct notes *notes)
{
    (void)state, (void)notes;
    data_charge(file);
}

static int collect(void *state, const struct merged_input *input, struct error *err)
{
    (void)err;
    struct gathered process = {0};
    data_gather(&process, input);
    if (process.is_measured) {
#pragma omp critical(sightings)
        sightings_add(&((struct state *)state)->store.sightings, &process, input);
        gathered_pack(&input->notes->bytes, &process);
    }
    gathered_free(&process);
    return 0;
}

static int settle(void *argument, struct outcome *outcome, struct error *err)
{
    static const struct measurement_metric size = {"object_size", UNIT_BYTES,
                                                   .total = TOTAL_AS_CHARGED};
    (void)err;
    struct state *state = argument;
    struct store *store = &state->store;
    struct sightings all = sightings_gather(&store->sightings, outcome);
    if (all.list.count) {
        state->objects = objects_find(&all, outcome);
        state->object_count = state->objects.count;
        store_add_names(outcome->profile);
    }
    if (state->objects.count)
        store->size_metric = outcome_metric(outcome, &size);
    sightings_take_findings(&store->sightings, &all, outcome);
    sightings_free(&all);
    team_share_leaders(outcome->team, &state->object_count, sizeof state->object_count);
    team_share_leaders(outcome->team, &store->size_metric, sizeof store->size_metric);
    store->sums = alloc_zeroed(state->object_count, sizeof *store->sums);
    return 0;
}

static int emit(void *state, struct emission *emission, struct cursor own, struct error *err)
{
    (void)err;
    if (!own.left)
        return 0;
    struct gathered process;
    gathered_unpack(&process, own);
    store_process(&((struct state *)state)->store, &process, emission);
    gathered_free(&process);
    return 0;
}

static void add_object(struct profile *profile, size_t id, const struct object *object,
                       const struct object_sums *sums)
{
    static const char *const kinds[] = {"heap", "mapping", "mapping", "static", "stack"};
    union db_cell cells[] = {
        CELL(id),
        CELL(profile_text(profile, kinds[object->key.kind])),
        CELL(object->key.name),
        CELL(object->context),
        CELL(sums->bytes),
        CELL(sums->amounts[METRIC_ALLOCATED]),
        CELL(sums->amounts[METRIC_CALLS]),
        CELL(sums->amounts[METRIC_LEAKED]),
        CELL(sums->amounts[METRIC_PEAK_LIVE]),
        CELL(sums->pages),
        CELL(sums->unseen),
    };
    profile_add_row(profile, TABLE_DATA_OBJECT, cells);
}

static int conclude(void *argument, struct outcome *outcome, struct error *err)
{
    (void)err;
    const struct state *state = argument;
    const struct store *store = &state->store;
    team_sum(outcome->team, (uint64_t *)store->sums,
             state->object_count * (sizeof *store->sums / sizeof store->sums->bytes));
    for (size_t i = 0; i < state->objects.count; i++) {
        add_object(outcome->profile, i, &state->objects.at[i], &store->sums[i]);
        outcome->profile->draft.metrics.at[store->size_metric].samples += store->sums[i].owners;
    }
    return 0;
}

static void free_state(void *argument)
{
    struct state *state = argument;
    sightings_free(&state->store.sightings);
    free(state->store.sums);
    vec_free(&state->objects);
    free(state);
}

const struct analysis data_analysis = {begin, prepare, collect, settle, emit, conclude, free_state};
