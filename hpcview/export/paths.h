/* SPDX-License-Identifier: BSD-3-Clause */
/* paths.h - call paths as the tables of functions, frames and stacks that most formats have.
 * Loops and the plain roots are left out. A caller's number is below its callee's.
 * Cost: two hash probes for each frame and line that has a cost. */
#pragma once

#include "hpcview/model/profile.h"
#include "lib/base/intern.h"

struct path_frame {
    uint32_t function;
    uint32_t line; /* where it stands, in the function's file; 0 if unknown or not wanted */
    uint32_t host; /* with lines, the frame that it is inlined in; or DATABASE_NONE */
};

struct path_stack {
    uint32_t caller; /* a stack, or DATABASE_NONE */
    uint32_t frame;
};

struct paths {
    const struct profile *profile;
    bool has_lines;
    INTERNED(uint32_t) functions; /* their scopes */
    INTERNED(uint32_t) modules;   /* their paths, the program's first; 0 for the placeholders' */
    INTERNED(struct path_frame) frames;
    INTERNED(struct path_stack) stacks;
    VEC(uint32_t) module_of;     /* by function */
    uint32_t *function_plus_one; /* by scope */
    uint32_t *stack_of;          /* by context: a line's stack, or that of a frame's call */
};

/* With the paths that have a cost in the profile's metric. */
void paths_init(struct paths *out, const struct profile *profile, bool has_lines);
void paths_add_metric(struct paths *paths, uint32_t metric);
void paths_free(struct paths *paths);

/* The stack of a line whose frame has a cost of its own. The line itself may have none, as
 * HPCToolkit's traces tell only the function; with lines, that adds a stack whose line is unknown.
 */
uint32_t paths_of_sample(struct paths *paths, uint32_t line);

typedef VEC(uint64_t) frame_list;

/* Replaces the list by the stack's frames, from the outermost, each with `base` added. */
void paths_list_frames(frame_list *list, const struct paths *paths, uint32_t stack, uint64_t base);

static inline const struct db_scope *paths_function(const struct paths *paths, size_t function)
{
    return &paths->profile->db->scopes.at[paths->functions.at[function]];
}

static inline const struct db_scope *paths_frame_function(const struct paths *paths, size_t frame)
{
    return paths_function(paths, paths->frames.at[frame].function);
}
