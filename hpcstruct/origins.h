/* SPDX-License-Identifier: BSD-3-Clause */
/* origins.h - where each instruction of one function comes from: its line and its inlined calls.
 * A worker keeps one and reuses its memory. All zeros is an empty one. */
#pragma once

#include "hpcstruct/flow.h"
#include "hpcstruct/unit.h"

/* The function itself, which is frame 0, or a call inlined into it. Copies of one call, as
 * unrolling makes them, are one frame. */
struct frame {
    uint32_t parent; /* a lower index */
    uint32_t call_file, call_line;
    struct definition definition;
};

struct origin {
    uint32_t frame, file, line;
};

struct origins {
    INTERNED(struct frame) frames;
    VEC(struct origin) of_insn;
};

/* `unit` is NULL for code with no DWARF. Names go into `strings`, which is also the unit's. */
void origins_find(struct origins *origins, const struct flow *flow, struct unit *unit,
                  struct strtab *strings);
void origins_free(struct origins *origins);

/* The innermost frame that holds both. */
uint32_t origins_common_frame(const struct origins *origins, uint32_t a, uint32_t b);

/* An instruction's line as seen from a frame: for code inlined into it, the line of the call. All
 * zeros if the instruction is outside the frame. */
struct origin origins_seen_from(const struct origins *origins, uint32_t insn, uint32_t frame);
