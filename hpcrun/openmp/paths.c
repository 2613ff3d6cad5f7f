/* SPDX-License-Identifier: BSD-3-Clause */
/* While a region is open, the frames above it on its opener's stack do not change. So a worker
 * unwinds them itself, and opening a region costs the same at any depth. */
#include "hpcrun/openmp/paths.h"

#include "hpcrun/openmp/locks.h"
#include "hpcrun/runtime/role.h"

/* Of a path's room, for the placeholders that are added to it. */
#define SPARE_FRAMES 4

struct call_path {
    uint64_t *frames; /* the innermost first */
    size_t depth;
};

static void append(struct call_path *path, uint64_t frame)
{
    path->frames[path->depth++] = frame;
}

static bool has_room(const struct call_path *path)
{
    return path->depth + SPARE_FRAMES < UNWIND_MAX_FRAMES;
}

/* Appends the program's share of the frames from `first` to `end`, which lie in the path's room.
 * All that is outside a worker's outermost frame of the runtime is its start-up. */
static void keep_program(struct call_path *path, size_t first, size_t end, bool is_worker)
{
    while (is_worker && end > first && role_of(path->frames[end - 1]) == ROLE_SYSTEM)
        end--;
    for (size_t i = first; i < end; i++) {
        enum role role = role_of(path->frames[i]);
        if (role != ROLE_OPENMP && role != ROLE_OURS)
            append(path, path->frames[i]);
    }
}

static void append_nodes(struct call_path *path, const struct cct *tree, uint32_t node)
{
    for (; node && has_room(path); node = cct_node(tree, node)->parent)
        append(path, cct_node(tree, node)->frame);
    if (node)
        append(path, frame_make(0, PLACEHOLDER_PARTIAL));
}

/* The reader would put a thread's root under the creator of the worker, not of the opener. */
static void append_origin(struct call_path *path, const struct thread *opener)
{
    if (!opener->openmp.now.team &&
        path->frames[path->depth - 1] == frame_make(0, PLACEHOLDER_THREAD_ROOT))
        append_nodes(path, &thread_origins, opener->record.origin_node);
}

/* Appends the opener's frames, and returns the region that it is a worker in, if they go on. */
static const struct region *append_opener(struct call_path *path, const struct region *region,
                                          struct unwind *job)
{
    const struct thread *opener = region->opener;
    if (region->node) {
        append_nodes(path, &opener->tree, region->node);
        return NULL;
    }
    struct unwind outer = {.stack = opener->stack,
                           .retain_recursion = job->retain_recursion,
                           .kept_sites_only = job->kept_sites_only,
                           .frames = path->frames + path->depth,
                           .max_depth = UNWIND_MAX_FRAMES - SPARE_FRAMES - path->depth,
                           .end = UNWIND_TOO_DEEP};
    if (has_room(path))
        unwind(&outer, &region->registers);
    job->end = outer.end;
    bool is_whole = outer.end == UNWIND_COMPLETE;
    const struct region *team = is_whole ? opener->openmp.now.team : NULL;
    keep_program(path, path->depth, path->depth + outer.depth, team);
    if (!team)
        append(path, frame_make(0, is_whole ? opener->root : PLACEHOLDER_PARTIAL));
    return team;
}

/* False if the region has closed. Those around it stay open for as long as it does. */
static bool append_openers(struct call_path *path, struct region *region, struct unwind *job)
{
    region->readers++;
    bool is_open = region->is_open;
    for (const struct region *at = region, *outer; is_open && at; at = outer) {
        outer = append_opener(path, at, job);
        if (!outer)
            append_origin(path, at->opener);
    }
    region->readers--;
    return is_open;
}

/* If the thread is in the OpenMP runtime, or in the C library on its behalf, the index of its
 * innermost frame there; otherwise `end`. */
static size_t find_runtime_leaf(const uint64_t *frames, size_t end)
{
    size_t i = 0;
    while (i < end && role_of(frames[i]) == ROLE_SYSTEM)
        i++;
    return i < end && role_of(frames[i]) == ROLE_OPENMP ? i : end;
}

static enum placeholder name_state(const struct thread *thread)
{
    const struct openmp_activity *state = &thread->openmp.now;
    if (!state->wants_mutex && lock_is_contended(thread))
        return PLACEHOLDER_OMP_MUTEX_WAIT;
    return state->wait ? wait_placeholder(state->wait) : PLACEHOLDER_OMP_OVERHEAD;
}

/* Whether nothing but the system's frames lie outside this one. */
static bool is_outside_program(const uint64_t *frames, size_t first, size_t end)
{
    while (first < end && role_of(frames[first]) != ROLE_PROGRAM)
        first++;
    return first == end;
}

size_t paths_rewrite(struct thread *thread, struct unwind *job, size_t depth)
{
    const struct openmp_activity *state = &thread->openmp.now;
    struct call_path path = {job->frames, 0};
    size_t end = depth - 1, first = 0;
    uint64_t root = path.frames[end];
    bool is_thread = root == frame_make(0, PLACEHOLDER_THREAD_ROOT);

    size_t leaf = find_runtime_leaf(path.frames, end);
    bool is_idle = is_thread && leaf < end && is_outside_program(path.frames, leaf, end);
    if (leaf < end) {
        append(&path, frame_make(0, name_state(thread)));
        first = leaf + 1;
    } else if (end && role_of(path.frames[0]) == ROLE_OURS) {
        first = path.depth = 1; /* it tells the overhead of a hook from the cost of its caller */
    }
    size_t own_depth = path.depth;
    struct region *team = is_thread ? state->team : NULL;
    keep_program(&path, first, end, team);
    if (team && job->trail) /* the same stack may serve another region */
        job->trail->is_broken = true;
    if (team && append_openers(&path, team, job))
        return path.depth;
    if (is_idle)
        path.depth = 0;
    bool is_bare = is_idle || (team && path.depth == own_depth);
    append(&path, is_bare ? frame_make(0, PLACEHOLDER_OMP_IDLE) : root);
    return path.depth;
}

uint32_t paths_copy(struct thread *thread, const struct thread *owner, uint32_t node)
{
    struct call_path path = {thread->frames, 0};
    append_nodes(&path, &owner->tree, node);
    if (!path.depth)
        return 0;
    append_origin(&path, owner);
    return cct_insert(&thread->tree, 0, path.frames, path.depth);
}
