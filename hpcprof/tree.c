/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/tree.h"

#include <unistd.h>

#include "hpcprof/frames.h"

static bool is_same_module(const struct measurement_module *a, const struct measurement_module *b)
{
    if (*a->build_id || *b->build_id)
        return strcmp(a->build_id, b->build_id) == 0;
    return strcmp(a->path, b->path) == 0 && a->size == b->size && a->mtime_ns == b->mtime_ns;
}

int tree_compare_modules(const struct measurement_module *a, const struct measurement_module *b)
{
    int order = COMPARE(!a->copy, !b->copy); /* one that was kept stands best for the others */
    order = order ?: strcmp(a->path, b->path);
    order = order ?: strcmp(a->build_id, b->build_id);
    order = order ?: COMPARE(a->mtime_ns, b->mtime_ns);
    order = order ?: COMPARE(a->size, b->size);
    return order ?: strcmp(a->copy ?: "", b->copy ?: "");
}

/* Looking for each process's copies would cost a system call for each of its modules. */
static struct measurement_module without_lost_copy(struct measurement_module module)
{
    if (module.copy && access(module.copy, R_OK) < 0)
        module.copy = NULL;
    return module;
}

static uint32_t add_module(struct merged_tree *tree, const struct measurement_module *module)
{
    uint64_t hash = hash_text(0, *module->build_id ? module->build_id : module->path);
    struct index_probe probe = index_probe(&tree->module_index, hash);
    for (uint32_t id; index_next(&tree->module_index, &probe, &id);) {
        struct measurement_module *known = &tree->modules.at[id];
        if (!is_same_module(known, module))
            continue;
        uint64_t main_addr = known->main_addr ?: module->main_addr;
        struct measurement_module rival =
            tree_compare_modules(module, known) < 0 ? without_lost_copy(*module) : *module;
        if (tree_compare_modules(&rival, known) < 0) {
            measurement_module_free(known);
            *known = measurement_module_duplicate(&rival);
        }
        known->main_addr = main_addr;
        return id;
    }
    uint32_t id = (uint32_t)tree->modules.count;
    index_add(&tree->module_index, hash, id);
    struct measurement_module first = without_lost_copy(*module);
    vec_push(&tree->modules, measurement_module_duplicate(&first));
    return id;
}

static uint32_t add_metric(struct merged_tree *tree, const struct merged_metric *from)
{
    uint32_t id = 0;
    while (id < tree->metrics.count &&
           (tree->metrics.at[id].metric.unit != from->metric.unit ||
            strcasecmp(tree->metrics.at[id].metric.name, from->metric.name) != 0))
        id++;
    if (id == tree->metrics.count)
        vec_push(&tree->metrics, (struct merged_metric){.first_seen = UINT64_MAX});
    struct merged_metric *known = &tree->metrics.at[id];
    if (from->first_seen < known->first_seen) {
        free(known->metric.name);
        known->metric = from->metric;
        known->metric.name = alloc_text(from->metric.name);
        known->first_seen = from->first_seen;
    }
    known->samples += from->samples;
    known->has_cost |= from->has_cost;
    return id;
}

static number_map same_numbers(size_t count)
{
    number_map list = {alloc_resize(NULL, count, sizeof *list.at), count, count};
    for (uint32_t i = 0; i < count; i++)
        list.at[i] = i;
    return list;
}

struct renumbering tree_add(struct merged_tree *tree, const struct tree_part *part)
{
    struct renumbering numbers = {same_numbers(part->nodes.count),
                                  same_numbers(part->modules.count),
                                  same_numbers(part->metrics.count)};
#pragma omp critical(modules_and_metrics)
    {
        for (size_t i = 0; i < part->modules.count; i++)
            numbers.modules.at[i] = add_module(tree, &part->modules.at[i]);
        for (size_t i = 0; i < part->metrics.count; i++)
            numbers.metrics.at[i] = add_metric(tree, &part->metrics.at[i]);
    }
    frames_add(tree, part, &numbers);
    return numbers;
}

static void pack_tree(parcel *out, const struct merged_tree *tree)
{
    parcel_put_array(out, &tree->frames);
    parcel_put_array(out, &tree->uses);
    parcel_put_array(out, &tree->samples);
    parcel_put_array(out, &tree->texts.bytes);
    parcel_put_array(out, &tree->modules);
    for (size_t i = 0; i < tree->modules.count; i++) {
        parcel_put_text(out, tree->modules.at[i].path);
        parcel_put_text(out, tree->modules.at[i].build_id);
        parcel_put_text(out, tree->modules.at[i].copy);
    }
    parcel_put_array(out, &tree->metrics);
    for (size_t i = 0; i < tree->metrics.count; i++)
        parcel_put_text(out, tree->metrics.at[i].metric.name);
}

/* The strings in the message are pointed to from where they lie. */
static struct renumbering add_packed_tree(struct merged_tree *tree, parcel *message)
{
    struct cursor in = parcel_open(message);
    struct tree_part part;
    VIEW(char) texts;
    parcel_take_view(&in, &part.nodes);
    parcel_take_view(&in, &part.uses);
    parcel_take_view(&in, &part.samples);
    parcel_take_view(&in, &texts);
    strtab_add_all(&tree->texts, texts.at, texts.count);
    parcel_take_view(&in, &part.modules);
    for (size_t i = 0; i < part.modules.count; i++) {
        struct measurement_module *module = (struct measurement_module *)&part.modules.at[i];
        module->path = (char *)parcel_take_text(&in);
        module->build_id = (char *)parcel_take_text(&in);
        module->copy = (char *)parcel_take_text(&in);
    }
    parcel_take_view(&in, &part.metrics);
    for (size_t i = 0; i < part.metrics.count; i++)
        ((struct merged_metric *)&part.metrics.at[i])->metric.name = (char *)parcel_take_text(&in);
    return tree_add(tree, &part);
}

static struct renumbering ask_parent(const struct merged_tree *tree, const struct team *team)
{
    parcel message = {0};
    pack_tree(&message, tree);
    team->send(team_parent(team), &message);
    message.count = 0;
    team->receive(team_parent(team), &message);
    struct renumbering numbers = {0};
    struct cursor in = parcel_open(&message);
    parcel_take_vec(&in, &numbers.frames);
    parcel_take_vec(&in, &numbers.modules);
    parcel_take_vec(&in, &numbers.metrics);
    vec_free(&message);
    return numbers;
}

static void put_composed(parcel *out, number_map *first, const number_map *then)
{
    for (size_t i = 0; i < first->count; i++)
        first->at[i] = then->at[first->at[i]];
    parcel_put_array(out, first);
}

struct renumbering tree_reduce(struct merged_tree *tree, const struct team *team)
{
    VEC(struct renumbering) of_children = {0};
    parcel message = {0};
    for (int i = 0; team_child(team, i) >= 0; i++, message.count = 0) {
        team->receive(team_child(team, i), &message);
        vec_push(&of_children, add_packed_tree(tree, &message));
    }
    index_free(&tree->frame_index);
    struct renumbering on_leader = team_leads(team)
                                       ? (struct renumbering){same_numbers(tree->frames.count),
                                                              same_numbers(tree->modules.count),
                                                              same_numbers(tree->metrics.count)}
                                       : ask_parent(tree, team);
    for (; of_children.count; message.count = 0) {
        struct renumbering *child = &of_children.at[--of_children.count];
        put_composed(&message, &child->frames, &on_leader.frames);
        put_composed(&message, &child->modules, &on_leader.modules);
        put_composed(&message, &child->metrics, &on_leader.metrics);
        team->send(team_child(team, (int)of_children.count), &message);
        renumbering_free(child);
    }
    vec_free(&of_children);
    vec_free(&message);
    return on_leader;
}

void renumbering_free(struct renumbering *numbers)
{
    vec_free(&numbers->frames);
    vec_free(&numbers->modules);
    vec_free(&numbers->metrics);
}
