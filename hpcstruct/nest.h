/* SPDX-License-Identifier: BSD-3-Clause */
/* nest.h - recovers one function: weaves its loops and its inlined calls into one tree of scopes.
 * A worker keeps one and reuses its memory. All zeros is an empty one. */
#pragma once

#include "hpcstruct/loop_places.h"

/* A frame as it appears directly within a loop, or outside all loops. */
struct nest_call {
    uint32_t loop, frame;
};

struct nest {
    struct flow flow;
    struct loops loops;
    struct origins origins;
    struct loop_places places;
    VEC(uint32_t) loop_scopes;
    INTERNED(struct nest_call) calls;
    VEC(uint32_t) call_scopes;
    struct structure *out;
    uint32_t function_scope;
};

/* Appends the function's scopes and statements. `unit` is NULL for code with no DWARF. */
void nest_function(struct nest *nest, struct structure *out, const struct function *function,
                   const struct noreturn *noreturn, struct unit *unit);
void nest_free(struct nest *nest);
