/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/flow.h"

#include "hpcstruct/jump_table.h"

/* A table's address may be set before another table's jump, so each round can explain more. */
enum {
    TABLE_ROUNDS = 4
};

static void add_edge(struct flow *flow, uint32_t from, uint32_t to)
{
    if (to != NONE)
        vec_push(&flow->edges.list, (struct edge){from, to});
}

/* Returns whether anything in the part could close a cycle. */
static bool decode_part(struct flow *flow, const struct part *part)
{
    bool may_loop = false;
    if (part == flow->function->hot)
        flow->entry = flow->insns.count;
    for (uint64_t addr = part->span.start; addr < part->span.end;) {
        struct isa_insn insn = part_decode(flow->map, part, addr);
        may_loop |=
            insn.flow == ISA_INDIRECT_JUMP || (isa_jumps_to_target(&insn) && insn.target <= addr &&
                                               function_part_at(flow->function, insn.target));
        vec_push(&flow->insns, insn);
        addr += insn.size;
    }
    if (part->lsda_addr)
        lsda_read(&flow->call_sites, elf_file_bytes_at(flow->map->file, part->lsda_addr),
                  part->span.start);
    return may_loop;
}

static bool decode_function(struct flow *flow)
{
    const struct part *first = flow->function->hot, *second = flow->function->cold;
    if (second && second->span.start < first->span.start) {
        first = second;
        second = flow->function->hot;
    }
    bool may_loop = decode_part(flow, first);
    return (second && decode_part(flow, second)) || may_loop;
}

/* Only an exception reaches a landing pad, so a call just before one does not return. */
static void link_landing_pads(struct flow *flow)
{
    vec_sort(&flow->call_sites.list, compare_leading_addrs);
    for (uint32_t i = 0; flow->call_sites.list.count && i < flow->insns.count; i++) {
        if (flow->insns.at[i].flow != ISA_CALL)
            continue;
        uint32_t site = vec_find_span(&flow->call_sites.list, flow->insns.at[i].addr);
        if (site != NONE)
            add_edge(flow, i, vec_find_addr(&flow->insns, flow->call_sites.list.at[site].pad_addr));
    }
    for (size_t i = 0; i < flow->edges.list.count; i++) {
        uint32_t pad = flow->edges.list.at[i].to;
        if (pad && flow->insns.at[pad - 1].flow == ISA_CALL)
            flow->insns.at[pad - 1].flow = ISA_STOP;
    }
}

/* Padding that nothing reaches leads nowhere, or the code after it would seem reached. */
static void link_direct(struct flow *flow, const struct noreturn *noreturn)
{
    bool *reached = alloc_zeroed(flow->insns.count + 1, sizeof *reached);
    reached[flow->entry] = true;
    for (uint32_t i = 0; i < flow->insns.count; i++) {
        const struct isa_insn *insn = &flow->insns.at[i];
        if (isa_jumps_to_target(insn) && function_part_at(flow->function, insn->target))
            add_edge(flow, i, vec_find_addr(&flow->insns, insn->target));
    }
    for (size_t i = 0; i < flow->edges.list.count; i++)
        reached[flow->edges.list.at[i].to] = true;
    for (uint32_t i = 0; i + 1 < flow->insns.count; i++) {
        struct isa_insn *insn = &flow->insns.at[i];
        if (insn->flow == ISA_CALL && insn->target && noreturn_is_target(noreturn, insn->target))
            insn->flow = ISA_STOP;
        if (isa_falls_through(insn) && insn[1].addr == insn->addr + insn->size &&
            (reached[i] || insn->flow != ISA_PADDING)) {
            add_edge(flow, i, i + 1);
            reached[i + 1] = true;
        }
    }
    free(reached);
}

static void index_predecessors(struct flow *flow)
{
    adjacency_build(&flow->predecessors, &flow->edges, flow->node_count, PREDECESSORS);
}

static bool is_unexplained(const struct flow *flow, uint32_t i)
{
    const struct isa_insn *insn = &flow->insns.at[i];
    return i != flow->entry && adjacency_is_empty(&flow->predecessors, i) &&
           insn->flow != ISA_PADDING && insn->flow != ISA_STOP && i && insn[-1].flow != ISA_STOP;
}

/* Jumps with no table, such as computed gotos, lead through one extra node to all the code that
 * nothing else reaches. With next to no such code, they are tail calls. */
static void link_unexplained(struct flow *flow, const uint32_t *jumps, size_t jump_count)
{
    uint32_t hub = flow->insns.count;
    size_t edge_count = flow->edges.list.count;
    for (uint32_t i = 0; i < flow->insns.count; i++)
        if (is_unexplained(flow, i))
            add_edge(flow, hub, i);
    if (flow->edges.list.count < edge_count + 2)
        return;
    for (size_t i = 0; i < jump_count; i++)
        add_edge(flow, jumps[i], hub);
}

static void link_indirect(struct flow *flow)
{
    VEC(uint32_t) jumps = {0};
    flow->tables.count = 0;
    for (uint32_t i = 0; i < flow->insns.count; i++)
        if (flow->insns.at[i].flow == ISA_INDIRECT_JUMP)
            vec_push(&jumps, i);
    for (int round = 0; jumps.count; round++) {
        index_predecessors(flow);
        size_t left = jumps.count;
        if (round < TABLE_ROUNDS)
            left = jump_tables_link(flow, jumps.at, jumps.count);
        if (left == jumps.count) {
            link_unexplained(flow, jumps.at, left);
            break;
        }
        jumps.count = left;
    }
    vec_free(&jumps);
}

void flow_build(struct flow *flow, const struct noreturn *noreturn, const struct function *function)
{
    flow->map = noreturn->map;
    flow->function = function;
    flow->insns.count = flow->edges.list.count = flow->call_sites.list.count = 0;
    bool may_loop = decode_function(flow);
    flow->node_count = flow->insns.count + 1;
    if (!may_loop || function->hot->stub)
        return;
    link_landing_pads(flow);
    link_direct(flow, noreturn);
    link_indirect(flow);
}

void flow_free(struct flow *flow)
{
    vec_free(&flow->insns);
    vec_free(&flow->tables);
    vec_free(&flow->edges.list);
    vec_free(&flow->call_sites.list);
    adjacency_free(&flow->predecessors);
}
