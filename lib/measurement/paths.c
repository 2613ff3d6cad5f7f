/* SPDX-License-Identifier: BSD-3-Clause */
/* Turns the stacks as they were unwound into call paths as the source reads: without the C
 * library's start-up frames or our own, and with each thread under the call that created it. */
#include <string.h>

#include "lib/measurement/openmp_format.h"
#include "lib/measurement/reader.h"

/* _start, __libc_start_main and __libc_start_call_main, or the loader's three before a
 * constructor; clone and start_thread. */
enum {
    PROGRAM_STARTUP_FRAMES = 3,
    THREAD_STARTUP_FRAMES = 2,
};

/* Where a raw node went. If it was dropped, `node` is the ancestor that takes its children. */
struct placement {
    uint32_t node;
    uint8_t startup_frames_left;
    bool is_root, dropped;
};

static bool is_c_library(const struct measurement *out, uint32_t module)
{
    return module != MEASUREMENT_NONE && path_is_c_library(out->modules.at[module].path);
}

/* Its threads serve every later region, which the first must not be charged for. This matters for
 * regions that hpcrun could not follow, as under another OpenMP tool. */
static bool is_openmp_runtime(const struct measurement *out, uint32_t module)
{
    return module != MEASUREMENT_NONE && path_is_openmp_runtime(out->modules.at[module].path);
}

static bool is_our_runtime(const struct measurement *out, uint32_t module)
{
    return module != MEASUREMENT_NONE && out->modules.at[module].kind == MODULE_RUNTIME;
}

static uint32_t add_node(struct measurement *out, uint32_t parent, struct measurement_node node)
{
    node.parent = parent;
    vec_push(&out->nodes, node);
    return (uint32_t)out->nodes.count - 1;
}

static struct placement place_placeholder(struct measurement *out, uint32_t parent,
                                          enum placeholder placeholder)
{
    struct placement placement = {.node = parent};
    if (placeholder == PLACEHOLDER_PARTIAL) /* always a root, even in a thread with a creator */
        parent = MEASUREMENT_NONE;
    if (placeholder != PLACEHOLDER_THREAD_ROOT || parent == MEASUREMENT_NONE ||
        is_openmp_runtime(out, out->nodes.at[parent].module))
        placement.node = measurement_add_placeholder(
            out, placeholder == PLACEHOLDER_THREAD_ROOT ? MEASUREMENT_NONE : parent, placeholder);
    if (placeholder == PLACEHOLDER_PROGRAM_ROOT)
        placement.startup_frames_left = PROGRAM_STARTUP_FRAMES;
    if (placeholder == PLACEHOLDER_THREAD_ROOT)
        placement.startup_frames_left = THREAD_STARTUP_FRAMES;
    placement.is_root = placeholder == PLACEHOLDER_PROGRAM_ROOT;
    return placement;
}

static struct placement place(struct measurement *out, struct placement parent,
                              struct measurement_node node)
{
    if (node.module == MEASUREMENT_NONE)
        return place_placeholder(out, parent.node, (enum placeholder)node.file_addr);
    if (is_our_runtime(out, node.module))
        return (struct placement){.node = parent.node, .dropped = true};
    if (parent.is_root || (parent.startup_frames_left && is_c_library(out, node.module)))
        return (struct placement){parent.node, parent.startup_frames_left - 1, .dropped = true};
    return (struct placement){.node = add_node(out, parent.node, node)};
}

/* The result is indexed by raw node number. */
static struct placement *place_all(struct measurement *out, const struct raw_thread *raw,
                                   uint32_t creator)
{
    struct placement *placed = alloc_zeroed(raw->nodes.count + 1, sizeof *placed);
    placed[0].node = MEASUREMENT_NONE;
    for (size_t i = 0; i < raw->nodes.count; i++) {
        struct measurement_node node = raw->nodes.at[i];
        struct placement parent = placed[node.parent];
        if (!node.parent && node.file_addr == PLACEHOLDER_THREAD_ROOT)
            parent.node = creator;
        placed[i + 1] = place(out, parent, node);
    }
    return placed;
}

/* A frame that was dropped as a caller still needs a place for the cost of its own code. */
static uint32_t place_cost(struct measurement *out, const struct raw_thread *raw,
                           const struct placement *placed, uint32_t number)
{
    if (number == 0)
        return measurement_add_root(out, PLACEHOLDER_NO_MEMORY);
    struct measurement_node node = raw->nodes.at[number - 1];
    if (!placed[number].dropped)
        return placed[number].node;
    if (is_our_runtime(out, node.module))
        return measurement_add_placeholder(out, placed[number].node, PLACEHOLDER_OVERHEAD);
    return add_node(out, placed[number].node, node);
}

/* A thread whose creator's stack is partial is whole itself, so it stands alone. */
static uint32_t find_creator(const struct measurement *out, struct placement origin)
{
    uint32_t root = origin.node;
    while (root != MEASUREMENT_NONE && out->nodes.at[root].parent != MEASUREMENT_NONE)
        root = out->nodes.at[root].parent;
    bool partial = root != MEASUREMENT_NONE && out->nodes.at[root].file_addr == PLACEHOLDER_PARTIAL;
    return partial ? MEASUREMENT_NONE : origin.node;
}

static struct thread_timeline begin_timeline(struct raw_thread *raw, size_t metric_count)
{
    raw_thread_link_nodes(raw);
    struct thread_timeline timeline = {.cost_of_node = raw->first_cost.at,
                                       .node_count = raw->first_cost.count,
                                       .metric_count = metric_count};
    raw->first_cost.at = NULL;
    timeline.scales = alloc_zeroed(metric_count, sizeof *timeline.scales);
    for (size_t metric = 0; metric < metric_count; metric++)
        timeline.scales[metric] = 1;
    return timeline;
}

void measurement_join_paths(struct measurement *out, struct raw_threads *raw)
{
    struct placement *origins = place_all(out, &raw->origins, MEASUREMENT_NONE);
    for (size_t i = 0; i < raw->threads.count; i++) {
        struct raw_thread *from = &raw->threads.at[i];
        const struct thread_record *record = &from->record;
        struct placement *placed =
            place_all(out, from, find_creator(out, origins[record->origin_node]));
        struct measurement_thread thread = {
            .number = record->number,
            .tid = record->tid,
            .cpu_ns = record->cpu_ns,
            .last_node = placed[record->last_node].node,
            .timeline = begin_timeline(from, out->metrics.count),
        };
        memcpy(thread.name, record->name, sizeof thread.name);
        for (size_t c = 0; c < from->costs.count; c++)
            from->costs.at[c].node = place_cost(out, from, placed, from->costs.at[c].node);
        thread.costs = from->costs;
        from->costs = (measurement_costs){0};
        vec_push(&out->threads, thread);
        from->placed = alloc_zeroed(from->nodes.count + 1, sizeof *from->placed);
        for (size_t number = 0; number <= from->nodes.count; number++)
            from->placed[number] = placed[number].node;
        free(placed);
    }
    free(origins);
}
