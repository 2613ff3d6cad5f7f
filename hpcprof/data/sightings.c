/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/data/sightings.h"

static uint32_t add_sighting(struct sightings *sightings, struct sighting_key key,
                             const struct sighting *sighting)
{
    uint32_t id = intern(&sightings->keys, key);
    if (id >= sightings->list.count)
        vec_push(&sightings->list, *sighting);
    else if (sighting->first_seen < sightings->list.at[id].first_seen)
        sightings->list.at[id].first_seen = sighting->first_seen;
    return id;
}

static struct sighting_key key_of(const struct gathered *process, uint32_t index,
                                  const struct measurement *file)
{
    struct sighting_key key = {KIND_UNATTRIBUTED, DATABASE_NONE, DATABASE_NONE, DATABASE_NONE, 0,
                               DATABASE_NONE,     DATABASE_NONE};
    if (index == DATABASE_NONE)
        return key;
    const struct gathered_origin *origin = &process->origins.at[index];
    key.kind = origin->kind;
    if (origin->kind == DATA_STATIC) {
        key.module = origin->module;
        key.addr = origin->addr;
    } else if (origin->kind == DATA_STACK) {
        key.thread_number = file->threads.at[origin->thread].number;
    } else {
        key.frame = origin->frame;
    }
    return key;
}

static struct sighting_key used_at(struct sighting_key key, uint32_t frame, uint32_t metric)
{
    key.use_frame = frame;
    key.use_metric = metric;
    return key;
}

void sightings_add(struct sightings *sightings, struct gathered *process,
                   const struct merged_input *input)
{
    const struct measurement *file = input->file;
    struct sighting next = {.first_seen = (uint64_t)input->input << 32};
    for (uint32_t i = 0; i < process->origins.count; i++, next.first_seen++)
        process->origins.at[i].sighting = add_sighting(sightings, key_of(process, i, file), &next);
    for (size_t i = 0; i < process->touches.count; i++, next.first_seen++) {
        struct gathered_touch *at = &process->touches.at[i];
        struct sighting_key key = used_at(key_of(process, at->origin, file), at->frame,
                                          process->metrics[METRIC_FIRST_TOUCH]);
        at->sighting = at->pages ? add_sighting(sightings, key, &next) : DATABASE_NONE;
    }
    for (size_t i = 0; i < process->accesses.count; i++, next.first_seen++) {
        struct gathered_access *at = &process->accesses.at[i];
        struct sighting_key key = used_at(key_of(process, at->origin, file), at->frame, at->metric);
        at->sighting = at->value > 0 ? add_sighting(sightings, key, &next) : DATABASE_NONE;
    }
}

static struct sighting_key on_leader(struct sighting_key key, const struct outcome *outcome)
{
    const struct renumbering *numbers = &outcome->merged->on_leader;
    key.frame = renumber(numbers->frames.at, key.frame);
    key.module = renumber(numbers->modules.at, key.module);
    key.use_frame = renumber(numbers->frames.at, key.use_frame);
    key.use_metric = renumber(numbers->metrics.at, key.use_metric);
    return key;
}

static void pack(void *state, parcel *out)
{
    const struct sightings *sightings = state;
    parcel_put_array(out, &sightings->keys);
    parcel_put_array(out, &sightings->list);
}

static void absorb(void *sightings, struct cursor in)
{
    VIEW(struct sighting_key) keys;
    VIEW(struct sighting) list;
    parcel_take_view(&in, &keys);
    parcel_take_view(&in, &list);
    for (size_t i = 0; i < keys.count; i++)
        add_sighting(sightings, keys.at[i], &list.at[i]);
}

static int compare_first_seen(const void *left, const void *right, void *list)
{
    const struct sighting *all = list;
    return COMPARE(all[*(const uint32_t *)left].first_seen,
                   all[*(const uint32_t *)right].first_seen);
}

static struct sightings in_order(const struct sightings *sightings)
{
    uint32_t *order = alloc_zeroed(sightings->list.count, sizeof *order);
    for (uint32_t i = 0; i < sightings->list.count; i++)
        order[i] = i;
    qsort_r(order, sightings->list.count, sizeof *order, compare_first_seen, sightings->list.at);
    struct sightings sorted = {0};
    for (size_t i = 0; i < sightings->list.count; i++)
        add_sighting(&sorted, sightings->keys.at[order[i]], &sightings->list.at[order[i]]);
    free(order);
    return sorted;
}

struct sightings sightings_gather(const struct sightings *own, const struct outcome *outcome)
{
    struct sightings all = {0};
    for (size_t i = 0; i < own->list.count; i++)
        add_sighting(&all, on_leader(own->keys.at[i], outcome), &own->list.at[i]);
    team_reduce(outcome->team, &(struct reduction){pack, absorb, .to_all = false}, &all);
    struct sightings sorted = team_leads(outcome->team) ? in_order(&all) : (struct sightings){0};
    sightings_free(&all);
    return sorted;
}

void sightings_take_findings(struct sightings *own, struct sightings *all,
                             const struct outcome *outcome)
{
    team_reduce(outcome->team, &(struct reduction){pack, absorb, .to_all = true}, all);
    for (size_t i = 0; i < own->list.count; i++) {
        struct sighting_key key = on_leader(own->keys.at[i], outcome);
        own->list.at[i] = all->list.at[intern_find(&all->keys, &key)];
    }
}

void sightings_free(struct sightings *sightings)
{
    intern_free(&sightings->keys);
    vec_free(&sightings->list);
}
