/* SPDX-License-Identifier: BSD-3-Clause */
/* loop_places.h - finds each loop of the machine code in the source: the function, inlined or not,
 * that it was written in, and the line of its `for` or `do`.
 * A worker keeps one and reuses its memory. All zeros is an empty one. */
#pragma once

#include "hpcstruct/loops.h"
#include "hpcstruct/origins.h"

/* Deeper loops, which only generated state machines have, count as part of the one around them. */
enum {
    LOOP_MAX_DEPTH = 256
};

/* How well a line stands for a loop; the higher wins. */
enum evidence {
    BY_NOTHING,
    BY_ANY_INSN,
    BY_JUMP,
    BY_TEST
};

struct loop_place {
    uint32_t parent; /* a lower index, or NONE */
    uint32_t depth;  /* 1 with no parent */
    uint32_t header; /* an instruction */
    uint32_t frame;  /* the parent's, or one inside it */
    uint32_t file, line;
    enum evidence evidence;
    uint32_t insn_count, insns_in_frame;
};

struct loop_places {
    VEC(struct loop_place) list;
    VEC(uint32_t) of_node; /* the innermost, or NONE */
};

void loop_places_find(struct loop_places *places, const struct flow *flow,
                      const struct loops *loops, const struct origins *origins);
void loop_places_free(struct loop_places *places);
