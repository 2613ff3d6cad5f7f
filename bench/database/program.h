/* SPDX-License-Identifier: BSD-3-Clause */
/* program.h - the call tree of an imaginary MPI program: main's time loop calls each phase and then
 * MPI_Allreduce. A function has the same loops and callees wherever it is called. */
#pragma once

#include "lib/base/hash.h"
#include "lib/database/draft.h"

#define PHASE_COUNT 4
#define PROGRAM_LEAST_CONTEXTS 32

struct program {
    VEC(uint32_t) lines; /* every line's context, in order */
    struct phase {
        uint32_t name;
        size_t first_line, line_count;
    } phases[PHASE_COUNT];
    uint32_t reduction_line; /* within MPI_Allreduce */
    uint32_t idle_line;      /* within <no activity>, if that was asked for; not among `lines` */
};

/* Adds exactly that many contexts, and their scopes. */
void program_build(struct program *out, struct draft *draft, size_t context_count, bool with_idle);

/* Steps the state, and gives a number from 0 to below 1. */
static inline double next_random(uint64_t *state)
{
    return (double)(hash_mix(hash_mix(++*state, 1), 2) >> 11) * 0x1p-53;
}
