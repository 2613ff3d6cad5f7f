/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/shared_loops.h"

/* Only the two outer levels can be shared: the chunks, and the iterations of one. */
enum {
    SHARED_DEPTH = 2
};

/* How a loop's instructions lie in the source, against the line that it has. */
struct body {
    size_t count, above;
    uint32_t first_line;
    bool inner_above;
};

/* 0 unless it is below the region's own line, which loads of shared variables carry. */
static uint32_t line_of(const struct origins *origins, uint32_t insn)
{
    const struct definition *region = &origins->frames.at[0].definition;
    struct origin origin = origins_seen_from(origins, insn, 0);
    return origin.file == region->file && origin.line > region->line ? origin.line : 0;
}

static void count_line(struct body *body, uint32_t line, uint32_t head_line, bool in_inner_loop)
{
    if (!body->count++ || line < body->first_line)
        body->first_line = line;
    body->above += line < head_line;
    body->inner_above |= in_inner_loop && line <= head_line;
}

void shared_loops_mend(struct loop_places *places, const struct flow *flow,
                       const struct origins *origins)
{
    struct loop_place *list = places->list.at;
    struct body *bodies = alloc_zeroed(places->list.count, sizeof *bodies);
    for (uint32_t i = 0; i < flow->insns.count; i++) {
        uint32_t line = line_of(origins, i), innermost = places->of_node.at[i];
        for (uint32_t loop = innermost; line && loop != NONE; loop = list[loop].parent)
            count_line(&bodies[loop], line, list[loop].line, loop != innermost);
    }
    for (uint32_t loop = 0; loop < places->list.count; loop++) {
        const struct body *body = &bodies[loop];
        /* A few instructions may be strays. */
        bool misplaced = body->inner_above || 4 * body->above > body->count;
        if (misplaced && list[loop].depth <= SHARED_DEPTH && !list[loop].frame &&
            list[loop].file == origins->frames.at[0].definition.file)
            list[loop].line = body->first_line - 1;
    }
    free(bodies);
}
