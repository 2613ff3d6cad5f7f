/* SPDX-License-Identifier: BSD-3-Clause */
/* flow.h - one function's instructions and control-flow graph.
 * A worker keeps one and reuses its memory. All zeros is an empty one. */
#pragma once

#include "hpcstruct/functions.h"
#include "hpcstruct/graph.h"
#include "hpcstruct/lsda.h"
#include "hpcstruct/noreturn.h"

/* A jump table, and the jump that has its edges. */
struct linked_table {
    uint64_t addr;
    uint32_t jump;
};

/* The graph's nodes are the instructions, so a jump table that is found late splits no block. */
struct flow {
    const struct code_map *map;
    const struct function *function;
    VEC(struct isa_insn) insns; /* by address; a call that never returns has become ISA_STOP */
    uint32_t entry;
    struct edges edges;  /* none if the function can have no loop */
    uint32_t node_count; /* one more than the instructions: see link_unexplained */
    struct adjacency predecessors;
    struct call_sites call_sites;
    VEC(struct linked_table) tables;
};

void flow_build(struct flow *flow, const struct noreturn *noreturn,
                const struct function *function);
void flow_free(struct flow *flow);
