/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/data/store.h"

static const char *const distances[] = {NULL, "local", "remote"};
static const char *const sources[SERVED_KINDS] = {NULL, "L1", "L2", "L3", "other cache", "memory"};

/* What tells one row of data_cost from another. */
struct cost_key {
    uint32_t object, context, thread, metric;
    uint8_t is_sampled, is_precise, distance, source;
};

struct cost {
    double value;
    uint64_t samples, latency;
    const struct sighting *use; /* or NULL */
};

struct touch_key {
    uint32_t object, thread, part, cpu, numa_node;
};

/* An object in one process. */
struct share {
    const struct sighting *origin;
    uint32_t kind;
    struct object_sums sums;
};

struct process_store {
    const struct sighting *sightings;
    const struct gathered *process;
    struct emission *emission;
    INTERNED(struct cost_key) cost_keys;
    VEC(struct cost) costs; /* as the keys */
    INTERNED(uint32_t) objects;
    VEC(struct share) shares; /* as the objects */
};

void store_add_names(struct profile *profile)
{
    for (size_t i = 1; i < COUNT_OF(distances); i++)
        profile_text(profile, distances[i]);
    for (size_t i = 1; i < COUNT_OF(sources); i++)
        profile_text(profile, sources[i]);
}

static uint32_t object_of(const struct process_store *store, uint32_t origin)
{
    return origin == DATABASE_NONE
               ? DATABASE_NONE
               : store->sightings[store->process->origins.at[origin].sighting].object;
}

/* The key has a frame and a merged metric, which are translated here. */
static void add_cost(struct process_store *store, struct cost_key key, struct cost part,
                     uint32_t use)
{
    key.context = store->emission->outcome->line_of_frame[key.context];
    key.metric = store->emission->outcome->metric_of_merged[key.metric];
    if (key.metric == DATABASE_NONE)
        return;
    uint32_t at = intern(&store->cost_keys, key);
    if (at == store->costs.count)
        vec_push(&store->costs, (struct cost){0});
    struct cost *cost = &store->costs.at[at];
    cost->value += part.value;
    cost->samples += part.samples;
    cost->latency += part.latency;
    if (use != DATABASE_NONE)
        cost->use = &store->sightings[use];
}

static void add_costs(struct process_store *store)
{
    const struct gathered *process = store->process;
    for (uint32_t i = 0; i < process->origins.count; i++) {
        const struct gathered_origin *at = &process->origins.at[i];
        for (int metric = 0; metric < METRIC_FIRST_TOUCH; metric++)
            if (at->amounts[metric])
                add_cost(store,
                         (struct cost_key){object_of(store, i), at->frame, at->thread,
                                           .metric = process->metrics[metric]},
                         (struct cost){.value = (double)at->amounts[metric]}, DATABASE_NONE);
    }
    for (size_t i = 0; i < process->touches.count; i++) {
        const struct gathered_touch *at = &process->touches.at[i];
        struct cost_key key = {object_of(store, at->origin), at->frame, at->thread,
                               .metric = process->metrics[METRIC_FIRST_TOUCH]};
        add_cost(store, key, (struct cost){.value = (double)at->pages}, at->sighting);
    }
    for (size_t i = 0; i < process->accesses.count; i++) {
        const struct gathered_access *at = &process->accesses.at[i];
        struct cost_key key = {object_of(store, at->origin),
                               at->frame,
                               at->thread,
                               at->metric,
                               true,
                               at->is_precise,
                               at->distance,
                               at->source};
        add_cost(store, key, (struct cost){at->value, at->samples, at->latency, NULL},
                 at->sighting);
    }
}

static union db_cell text_cell(const struct emission *emission, const char *text)
{
    return text ? CELL(strtab_find(&emission->outcome->profile->draft.strings, text))
                : CELL(CELL_NULL);
}

static void store_costs(const struct process_store *store)
{
    struct emission *emission = store->emission;
    for (size_t i = 0; i < store->costs.count; i++) {
        const struct cost_key *key = &store->cost_keys.at[i];
        const struct cost *cost = &store->costs.at[i];
        union db_cell cells[] = {
            CELL_INDEX(key->object),
            CELL(key->context),
            CELL(emission->first_thread + key->thread),
            CELL(key->metric),
            CELL_REAL(cost->value),
            key->is_sampled ? CELL(cost->samples) : CELL(CELL_NULL),
            key->is_sampled ? CELL(!key->is_precise) : CELL(CELL_NULL),
            text_cell(emission, distances[key->distance]),
            text_cell(emission, sources[key->source]),
            cost->latency ? CELL(cost->latency) : CELL(CELL_NULL),
        };
        batch_add_row(emission->batch, TABLE_DATA_COST, cells);
        if (cost->use)
            emission_charge(emission, key->thread, cost->use->context, cost->use->twin_metric,
                            cost->value);
    }
}

static struct share *share_of(struct process_store *store, uint32_t index)
{
    const struct gathered_origin *origin = &store->process->origins.at[index];
    uint32_t id = intern(&store->objects, object_of(store, index));
    if (id == store->shares.count)
        vec_push(&store->shares,
                 (struct share){&store->sightings[origin->sighting], .kind = origin->kind});
    return &store->shares.at[id];
}

/* A variable's size is the same whoever reports it, and a stack is as large as was touched. The
 * blocks of different threads may not have been live together, so the process's peak is a limit. */
static void find_shares(struct process_store *store)
{
    const struct gathered *process = store->process;
    uint64_t peak = 0;
    for (uint32_t i = 0; i < process->origins.count; i++) {
        const struct gathered_origin *origin = &process->origins.at[i];
        struct object_sums *sums = &share_of(store, i)->sums;
        uint64_t largest = store->sightings[origin->sighting].static_bytes ?: origin->largest;
        if (origin->kind != DATA_STATIC)
            sums->bytes += largest;
        else if (largest > sums->bytes)
            sums->bytes = largest;
        sums->unseen += origin->unseen;
        for (int metric = 0; metric < METRIC_FIRST_TOUCH; metric++)
            sums->amounts[metric] += origin->amounts[metric];
        peak += origin->amounts[METRIC_PEAK_LIVE];
    }
    for (size_t i = 0; i < process->touches.count; i++) {
        const struct gathered_touch *touch = &process->touches.at[i];
        if (touch->origin == DATABASE_NONE)
            continue;
        struct share *share = share_of(store, touch->origin);
        share->sums.pages += touch->pages;
        if (share->kind == DATA_STACK)
            share->sums.bytes += touch->pages * process->facts[DATA_PROCESS_PAGE_SIZE];
    }
    for (size_t i = 0; i < store->shares.count; i++) {
        struct share *share = &store->shares.at[i];
        if (share->kind <= DATA_MAPPING && share->sums.bytes > peak)
            share->sums.bytes = peak;
    }
}

static void store_shares(struct store *all, const struct process_store *store)
{
    for (size_t i = 0; i < store->shares.count; i++) {
        const struct share *share = &store->shares.at[i];
        if (share->sums.bytes)
            emission_charge(store->emission, 0, share->origin->context, all->size_metric,
                            (double)share->sums.bytes);
    }
#pragma omp critical(object_sums)
    for (size_t i = 0; i < store->shares.count; i++) {
        const struct object_sums *part = &store->shares.at[i].sums;
        struct object_sums *sums = &all->sums[store->objects.at[i]];
        sums->bytes += part->bytes;
        sums->unseen += part->unseen;
        sums->pages += part->pages;
        sums->owners += part->bytes > 0;
        for (int metric = 0; metric < METRIC_FIRST_TOUCH; metric++)
            sums->amounts[metric] += part->amounts[metric];
    }
}

static void store_touches(const struct process_store *store)
{
    const struct gathered *process = store->process;
    INTERNED(struct touch_key) keys = {0};
    uint64_t *pages = alloc_zeroed(process->touches.count, sizeof *pages);
    for (size_t i = 0; i < process->touches.count; i++) {
        const struct gathered_touch *at = &process->touches.at[i];
        pages[intern(&keys, (struct touch_key){object_of(store, at->origin), at->thread,
                                               at->part < DATA_PARTS ? at->part : DATABASE_NONE,
                                               at->cpu, (uint32_t)at->numa_node})] += at->pages;
    }
    for (size_t i = 0; i < keys.count; i++) {
        const struct touch_key *key = &keys.at[i];
        batch_add_row(store->emission->batch, TABLE_DATA_TOUCH,
                      (union db_cell[]){CELL_INDEX(key->object),
                                        CELL(store->emission->first_thread + key->thread),
                                        CELL_INDEX(key->part), CELL(key->cpu),
                                        CELL_INDEX(key->numa_node), CELL(pages[i])});
    }
    intern_free(&keys);
    free(pages);
}

static void store_curve(const struct process_store *store)
{
    const struct gathered *process = store->process;
    const struct process_clock *clock = &store->emission->outcome->clocks[store->emission->input];
    for (size_t i = 0; i < process->curve.count; i++) {
        const struct live_point *point = &process->curve.at[i];
        if (i && point->time_ns == point[-1].time_ns)
            continue;
        batch_add_row(store->emission->batch, TABLE_DATA_LIVE,
                      (union db_cell[]){CELL(store->emission->process),
                                        CELL(clock_convert(clock, point->time_ns)),
                                        CELL(point->bytes), CELL(point->highest)});
    }
}

static void store_facts(const struct process_store *store)
{
    const struct gathered *process = store->process;
    union db_cell cells[1 + COUNT_OF(process->facts)] = {CELL(store->emission->process)};
    for (size_t i = 0; i < COUNT_OF(process->facts); i++)
        cells[1 + i] = CELL(process->facts[i]);
    batch_add_row(store->emission->batch, TABLE_DATA_PROCESS, cells);
}

void store_process(struct store *all, const struct gathered *process, struct emission *emission)
{
    struct process_store store = {all->sightings.list.at, process, .emission = emission};
    add_costs(&store);
    store_costs(&store);
    find_shares(&store);
    store_shares(all, &store);
    store_touches(&store);
    store_curve(&store);
    store_facts(&store);
    intern_free(&store.cost_keys);
    vec_free(&store.costs);
    intern_free(&store.objects);
    vec_free(&store.shares);
}
