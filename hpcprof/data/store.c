/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/data/tree.h"

struct state {
    size_t count;
    struct gathered *all; /* by input */
};

/* What tells one row of data_cost from another. */
struct cost_key {
    uint32_t object, context, thread, metric;
    uint8_t is_sampled, is_precise, distance, source;
};

struct cost {
    double value;
    uint64_t samples, latency;
    uint32_t branch; /* where the tree of data objects shows it, or 0 */
};

struct touch_key {
    uint32_t object, thread, part, cpu, numa_node;
};

struct store {
    struct outcome *outcome;
    struct profile *profile;
    const struct state *state;
    struct objects objects;
    struct data_tree tree;
    INTERNED(struct cost_key) cost_keys;
    VEC(struct cost) costs; /* as the keys */
};

static struct cost *add_cost(struct store *store, struct cost_key key, double value)
{
    uint32_t at = intern(&store->cost_keys, key);
    if (at == store->costs.count)
        vec_push(&store->costs, (struct cost){0});
    store->costs.at[at].value += value;
    return &store->costs.at[at];
}

static uint32_t object_of(const struct gathered *process, uint32_t origin)
{
    const struct gathered_origin *origins = process->origins.at;
    return origins && origin != DATABASE_NONE ? origins[origin].object : DATABASE_NONE;
}

static void add_use(struct store *store, struct cost *cost, struct cost_key key)
{
    if (cost->branch)
        return;
    uint32_t object = key.object == DATABASE_NONE ? data_tree_add_object(&store->tree, NULL)
                                                  : store->objects.list.at[key.object].branch;
    cost->branch = data_tree_add_use(&store->tree, object, key.context);
}

static void add_costs(struct store *store, const struct gathered *process, uint32_t first_thread)
{
    struct outcome *outcome = store->outcome;
    const uint32_t *lines = outcome->line_of_frame;
    for (const struct gathered_origin *at = process->origins.at;
         at && at < process->origins.at + process->origins.count; at++)
        for (int metric = 0; metric < METRIC_FIRST_TOUCH; metric++)
            if (at->amounts[metric])
                add_cost(
                    store,
                    (struct cost_key){at->object, lines[at->frame], first_thread + at->thread,
                                      .metric = outcome_metric(outcome, &data_metrics[metric])},
                    (double)at->amounts[metric]);
    for (size_t i = 0; i < process->touches.count; i++) {
        const struct gathered_touch *at = &process->touches.at[i];
        struct cost_key key = {
            object_of(process, at->origin), lines[at->frame], first_thread + at->thread,
            .metric = outcome_metric(outcome, &data_metrics[METRIC_FIRST_TOUCH])};
        add_use(store, add_cost(store, key, (double)at->pages), key);
    }
    for (size_t i = 0; i < process->accesses.count; i++) {
        const struct gathered_access *at = &process->accesses.at[i];
        struct cost_key key = {object_of(process, at->origin),
                               lines[at->frame],
                               first_thread + at->thread,
                               outcome->metric_of_merged[at->metric],
                               true,
                               at->is_precise,
                               at->distance,
                               at->source};
        if (key.metric == DATABASE_NONE)
            continue;
        struct cost *cost = add_cost(store, key, at->value);
        cost->samples += at->samples;
        cost->latency += at->latency;
        add_use(store, cost, key);
    }
}

/* The column in which the tree of data objects shows a metric. */
static uint32_t metric_by_object(struct profile *profile, uint32_t metric)
{
    struct db_metric twin = profile->metrics.at[metric];
    const char *title = strtab_get(&profile->strings, twin.title);
    int length = (int)strcspn(title, " ");
    char *new_title = alloc_format("%.*s by object%s", length, title, title + length);
    char *name = alloc_format("%s" DATA_METRIC_SUFFIX, strtab_get(&profile->strings, twin.name));
    twin.name = profile_text(profile, name);
    twin.title = profile_text(profile, new_title);
    free(name);
    free(new_title);
    vec_push(&profile->metrics, twin);
    return (uint32_t)profile->metrics.count - 1;
}

static void charge_tree(struct store *store)
{
    static const struct measurement_metric size = {"object_size", UNIT_BYTES,
                                                   .total = TOTAL_AS_CHARGED};
    struct outcome *outcome = store->outcome;
    uint32_t *twins = alloc_zeroed(store->profile->metrics.count, sizeof *twins);
    for (size_t i = 0; i < store->costs.count; i++) {
        const struct cost_key *key = &store->cost_keys.at[i];
        const struct cost *cost = &store->costs.at[i];
        if (!cost->branch || !(cost->value > 0))
            continue;
        twins[key->metric] = twins[key->metric] ?: metric_by_object(store->profile, key->metric);
        outcome_charge(outcome, key->thread, store->tree.position[cost->branch], twins[key->metric],
                       cost->value);
    }
    free(twins);
    for (size_t i = 0; i < store->objects.shares.count; i++) {
        const struct object_share *share = &store->objects.shares.at[i];
        uint32_t metric = outcome_metric(outcome, &size);
        store->profile->metrics.at[metric].samples++;
        outcome_charge(outcome, outcome->first_thread_of_input[share->input],
                       store->tree.position[store->objects.list.at[share->object].branch], metric,
                       (double)share->bytes);
    }
}

static union db_cell text_cell(struct profile *profile, const char *text)
{
    return text ? CELL(profile_text(profile, text)) : CELL(CELL_NULL);
}

static void store_objects(struct store *store)
{
    static const char *const kinds[] = {"heap", "mapping", "mapping", "static", "stack"};
    for (size_t i = 0; i < store->objects.list.count; i++) {
        const struct object_key *key = &store->objects.keys.at[i];
        const struct object *object = &store->objects.list.at[i];
        union db_cell cells[] = {
            CELL(i),
            text_cell(store->profile, kinds[key->kind]),
            CELL(key->name),
            CELL(store->tree.position[object->branch]),
            CELL(object->bytes),
            CELL(object->amounts[METRIC_ALLOCATED]),
            CELL(object->amounts[METRIC_CALLS]),
            CELL(object->amounts[METRIC_LEAKED]),
            CELL(object->amounts[METRIC_PEAK_LIVE]),
            CELL(object->pages),
            CELL(object->unseen),
        };
        profile_add_row(store->profile, TABLE_DATA_OBJECT, cells);
    }
}

static void store_costs(struct store *store)
{
    static const char *const distances[] = {NULL, "local", "remote"};
    static const char *const sources[SERVED_KINDS] = {NULL, "L1",          "L2",
                                                      "L3", "other cache", "memory"};
    for (size_t i = 0; i < store->costs.count; i++) {
        const struct cost_key *key = &store->cost_keys.at[i];
        const struct cost *cost = &store->costs.at[i];
        union db_cell cells[] = {
            CELL_INDEX(key->object),
            CELL(key->context),
            CELL(key->thread),
            CELL(key->metric),
            CELL_REAL(cost->value),
            key->is_sampled ? CELL(cost->samples) : CELL(CELL_NULL),
            key->is_sampled ? CELL(!key->is_precise) : CELL(CELL_NULL),
            text_cell(store->profile, distances[key->distance]),
            text_cell(store->profile, sources[key->source]),
            cost->latency ? CELL(cost->latency) : CELL(CELL_NULL),
        };
        profile_add_row(store->profile, TABLE_DATA_COST, cells);
    }
}

static void store_touches(struct store *store, size_t input)
{
    const struct gathered *process = &store->state->all[input];
    INTERNED(struct touch_key) keys = {0};
    uint64_t *pages = alloc_zeroed(process->touches.count, sizeof *pages);
    for (size_t i = 0; i < process->touches.count; i++) {
        const struct gathered_touch *at = &process->touches.at[i];
        pages[intern(&keys, (struct touch_key){object_of(process, at->origin), at->thread,
                                               at->part < DATA_PARTS ? at->part : DATABASE_NONE,
                                               at->cpu, (uint32_t)at->numa_node})] += at->pages;
    }
    for (size_t i = 0; i < keys.count; i++) {
        const struct touch_key *key = &keys.at[i];
        profile_add_row(
            store->profile, TABLE_DATA_TOUCH,
            (union db_cell[]){CELL_INDEX(key->object),
                              CELL(store->outcome->first_thread_of_input[input] + key->thread),
                              CELL_INDEX(key->part), CELL(key->cpu), CELL_INDEX(key->numa_node),
                              CELL(pages[i])});
    }
    intern_free(&keys);
    free(pages);
}

static void store_curve(struct store *store, size_t input)
{
    const struct gathered *process = &store->state->all[input];
    for (size_t i = 0; i < process->curve.count; i++) {
        const struct live_point *point = &process->curve.at[i];
        if (i && point->time_ns == point[-1].time_ns)
            continue;
        profile_add_row(
            store->profile, TABLE_DATA_LIVE,
            (union db_cell[]){CELL(store->outcome->process_of_input[input]),
                              CELL(clock_convert(&store->outcome->clocks[input], point->time_ns)),
                              CELL(point->bytes), CELL(point->highest)});
    }
}

static void store_facts(struct store *store, size_t input)
{
    const struct gathered *process = &store->state->all[input];
    union db_cell cells[1 + COUNT_OF(process->facts)] = {
        CELL(store->outcome->process_of_input[input])};
    for (size_t i = 0; i < COUNT_OF(process->facts); i++)
        cells[1 + i] = CELL(process->facts[i]);
    profile_add_row(store->profile, TABLE_DATA_PROCESS, cells);
}

static void for_each_process(struct store *store, void (*function)(struct store *, size_t))
{
    for (size_t input = 0; input < store->state->count; input++)
        if (store->state->all[input].is_measured)
            function(store, input);
}

static void add_process_costs(struct store *store, size_t input)
{
    add_costs(store, &store->state->all[input], store->outcome->first_thread_of_input[input]);
}

static int finish(void *state, struct outcome *outcome, struct error *err)
{
    (void)err;
    struct store store = {.outcome = outcome, .profile = outcome->profile, .state = state};
    bool is_measured = false;
    for (size_t i = 0; i < store.state->count; i++)
        is_measured |= store.state->all[i].is_measured;
    if (!is_measured)
        return 0;
    objects_find(&store.objects, store.state->all, outcome);
    data_tree_begin(&store.tree, store.profile);
    for (size_t i = 0; i < store.objects.list.count; i++)
        store.objects.list.at[i].branch =
            data_tree_add_object(&store.tree, &store.objects.keys.at[i]);
    for_each_process(&store, add_process_costs);
    if (store.tree.branches.count > 1)
        data_tree_finish(&store.tree);
    charge_tree(&store);
    store_objects(&store);
    store_costs(&store);
    for_each_process(&store, store_touches);
    for_each_process(&store, store_curve);
    for_each_process(&store, store_facts);
    data_tree_free(&store.tree);
    objects_free(&store.objects);
    intern_free(&store.cost_keys);
    vec_free(&store.costs);
    return 0;
}

static void *begin(const struct inputs *inputs, const struct options *options)
{
    (void)options;
    struct state *state = alloc_zeroed(1, sizeof *state);
    state->count = inputs->files.count;
    state->all = alloc_zeroed(state->count, sizeof *state->all);
    return state;
}

static void prepare(void *state, size_t input, struct measurement *file)
{
    (void)state, (void)input;
    data_charge(file);
}

static int collect(void *state, const struct merged_input *input, struct error *err)
{
    (void)err;
    data_gather(&((struct state *)state)->all[input->input], input);
    return 0;
}

static void free_state(void *argument)
{
    struct state *state = argument;
    for (size_t i = 0; i < state->count; i++)
        gathered_free(&state->all[i]);
    free(state->all);
    free(state);
}

const struct analysis data_analysis = {begin, prepare, collect, finish, free_state};
