/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/loop_places.h"

struct placing {
    struct loop_places *places;
    const struct flow *flow;
    const struct origins *origins;
};

static void number_loops(struct loop_places *places, const struct flow *flow,
                         const struct loops *loops)
{
    vec_reserve(&places->of_node, flow->node_count);
    uint32_t *of_node = places->of_node.at;
    places->list.count = 0;
    for (size_t i = 0; i < loops->headers.count; i++) {
        uint32_t header = loops->headers.at[i], outer = loops->nodes.at[header].outer;
        uint32_t parent = outer == NONE ? NONE : of_node[outer];
        uint32_t depth = parent == NONE ? 1 : places->list.at[parent].depth + 1;
        of_node[header] = depth > LOOP_MAX_DEPTH ? parent : places->list.count;
        if (depth > LOOP_MAX_DEPTH)
            continue;
        vec_push(&places->list,
                 (struct loop_place){.parent = parent,
                                     .depth = depth,
                                     .header = header < flow->insns.count ? header : NONE,
                                     .frame = NONE});
    }
    for (uint32_t node = 0; node < flow->node_count; node++) {
        uint32_t header = loops_innermost(loops, node);
        of_node[node] = header == NONE ? NONE : of_node[header];
        /* The flow's extra node has no address to stand for a loop. */
        if (header != NONE && places->list.at[of_node[node]].header == NONE)
            places->list.at[of_node[node]].header = node < flow->insns.count ? node : flow->entry;
    }
}

static void widen_frame(const struct origins *origins, struct loop_place *place, uint32_t frame)
{
    place->frame =
        place->frame == NONE ? frame : origins_common_frame(origins, place->frame, frame);
}

static void widen_to_inner_loops(const struct placing *placing)
{
    struct loop_place *list = placing->places->list.at;
    for (size_t i = placing->places->list.count; i--;) {
        if (list[i].frame == NONE)
            list[i].frame = placing->origins->of_insn.at[list[i].header].frame;
        if (list[i].parent != NONE)
            widen_frame(placing->origins, &list[list[i].parent], list[i].frame);
    }
}

/* Returns whether it moved any. */
static bool widen_to_majority(const struct placing *placing)
{
    struct loop_place *list = placing->places->list.at;
    const struct origins *origins = placing->origins;
    for (size_t i = 0; i < placing->flow->insns.count; i++) {
        uint32_t loop = placing->places->of_node.at[i], frame = origins->of_insn.at[i].frame;
        if (loop == NONE || !list[loop].frame)
            continue;
        list[loop].insn_count++;
        list[loop].insns_in_frame +=
            origins_common_frame(origins, list[loop].frame, frame) == list[loop].frame;
    }
    bool moved = false;
    for (size_t i = 0; i < placing->places->list.count; i++) {
        if (2 * list[i].insns_in_frame < list[i].insn_count) {
            list[i].frame = origins->frames.at[list[i].frame].parent;
            moved = true;
        }
        list[i].insn_count = list[i].insns_in_frame = 0;
    }
    return moved;
}

/* Compilers move arithmetic into a loop from the code around it, but not tests and calls. So a loop
 * belongs to the innermost frame that holds all of those, and most of its instructions. */
static void find_frames(const struct placing *placing)
{
    for (size_t i = 0; i < placing->flow->insns.count; i++) {
        uint32_t loop = placing->places->of_node.at[i];
        enum isa_flow kind = placing->flow->insns.at[i].flow;
        if (loop != NONE && (kind == ISA_BRANCH || kind == ISA_CALL))
            widen_frame(placing->origins, &placing->places->list.at[loop],
                        placing->origins->of_insn.at[i].frame);
    }
    do
        widen_to_inner_loops(placing);
    while (widen_to_majority(placing));
}

/* Of the lines with equal evidence, the first is the loop's head. A line above the function's own
 * came from elsewhere. */
static void offer_line(const struct placing *placing, uint32_t loop, uint32_t insn,
                       enum evidence evidence)
{
    struct loop_place *place = &placing->places->list.at[loop];
    if (evidence < place->evidence)
        return;
    struct origin origin = origins_seen_from(placing->origins, insn, place->frame);
    const struct definition *function = &placing->origins->frames.at[place->frame].definition;
    bool own_file = origin.file == function->file;
    if (!origin.line || (own_file && origin.line < function->line && place->line))
        return;
    bool had_own_file = place->file == function->file;
    bool had_stray = had_own_file && place->line < function->line;
    if (evidence > place->evidence || had_stray ||
        (own_file == had_own_file ? origin.line < place->line : own_file)) {
        place->file = origin.file;
        place->line = origin.line;
        place->evidence = evidence;
    }
}

/* Directly or in an inner loop. */
static bool holds(const struct loop_places *places, uint32_t loop, uint32_t node)
{
    uint32_t inner = places->of_node.at[node];
    while (inner != NONE && inner > loop)
        inner = places->list.at[inner].parent;
    return inner == loop;
}

/* The test of a `for` is on its back edge, or on an exit if the loop was not rotated. */
static void find_lines(const struct placing *placing)
{
    const struct flow *flow = placing->flow;
    const struct loop_places *places = placing->places;
    for (size_t i = 0; i < flow->edges.list.count; i++) {
        struct edge edge = flow->edges.list.at[i];
        uint32_t loop = places->of_node.at[edge.from], entered = places->of_node.at[edge.to];
        if (loop == NONE || edge.from == flow->insns.count)
            continue;
        bool is_test = flow->insns.at[edge.from].flow == ISA_BRANCH;
        if (entered != NONE && places->list.at[entered].header == edge.to &&
            holds(places, entered, edge.from))
            offer_line(placing, entered, edge.from, is_test && entered == loop ? BY_TEST : BY_JUMP);
        if (is_test && !holds(places, loop, edge.to))
            offer_line(placing, loop, edge.from, BY_TEST);
        offer_line(placing, loop, edge.from, BY_ANY_INSN);
    }
}

void loop_places_find(struct loop_places *places, const struct flow *flow,
                      const struct loops *loops, const struct origins *origins)
{
    struct placing placing = {places, flow, origins};
    number_loops(places, flow, loops);
    if (!places->list.count)
        return;
    find_frames(&placing);
    if (origins->frames.at[0].definition.file || origins->frames.count > 1)
        find_lines(&placing);
}

void loop_places_free(struct loop_places *places)
{
    vec_free(&places->list);
    vec_free(&places->of_node);
}
