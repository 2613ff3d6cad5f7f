/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/shared_loops.h"

/* 0 unless it is in the outlined function's own file. */
static uint32_t line_of(const struct origins *origins, uint32_t insn)
{
    struct origin origin = origins_seen_from(origins, insn, 0);
    return origin.file == origins->frames.at[0].definition.file ? origin.line : 0;
}

/* The first line of the body, or 0 if the loop's line already stands above the body. Loads of
 * shared variables carry the line of the region, and a few instructions may be strays. */
static uint32_t misplaced_body(const struct loop_places *places, uint32_t loop,
                               const struct flow *flow, const struct origins *origins)
{
    uint32_t head = places->list.at[loop].line, first = head;
    size_t count = 0, above = 0;
    bool inner_above = false;
    for (uint32_t i = 0; i < flow->insns.count; i++) {
        uint32_t line = loop_places_holds(places, loop, i) ? line_of(origins, i) : 0;
        if (line <= origins->frames.at[0].definition.line)
            continue;
        count++;
        above += line < head;
        first = line < first ? line : first;
        inner_above |= places->of_node.at[i] != loop && line <= head;
    }
    return inner_above || 4 * above > count ? first : 0;
}

/* Only the two outer levels can be shared: the chunks, and the iterations of one. */
void shared_loops_mend(struct loop_places *places, const struct flow *flow,
                       const struct origins *origins)
{
    for (uint32_t loop = 0; loop < places->list.count; loop++) {
        struct loop_place *place = &places->list.at[loop];
        if (place->frame || place->file != origins->frames.at[0].definition.file ||
            (place->parent != NONE && places->list.at[place->parent].parent != NONE))
            continue;
        uint32_t body_line = misplaced_body(places, loop, flow, origins);
        if (body_line)
            place->line = body_line - 1;
    }
}
