/* SPDX-License-Identifier: BSD-3-Clause */
/* places.h - turns the address of each frame into the database's scopes: a function, the inlined
 * calls and loops within it, and a line. Addresses are taken in a fixed order, which fixes the
 * order of the scopes and their strings. */
#pragma once

#include "hpcprof/binaries.h"
#include "hpcprof/sources.h"

/* One function, inlined call or loop on the way to an address. */
struct step {
    uint32_t outer; /* DATABASE_NONE for a function */
    uint32_t scope;
    uint32_t call_file, call_line; /* of an inlined call */
};

struct place {
    uint32_t step; /* the innermost */
    uint32_t file, line;
    bool is_sampled;
    uint32_t line_scope; /* if it is sampled */
};

struct places {
    VEC(struct step) steps;
    struct place *at;
    uint32_t *of_frame;
};

/* Fills in the profile's scopes, and adds their files to `sources`. */
void places_describe(struct places *out, struct profile *profile, struct source_files *sources,
                     const struct merged_tree *merged, const struct binaries *binaries);
void places_free(struct places *places);
