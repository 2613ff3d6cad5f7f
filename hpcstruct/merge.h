/* SPDX-License-Identifier: BSD-3-Clause */
/* merge.h - puts functions from several structures into one, in the one canonical order. That is
 * what makes a result the same for any number of threads and any state of the cache. */
#pragma once

#include "hpcstruct/structure.h"

/* In a piece, each function's scopes are consecutive, and its statements are in address order. */
struct pieces {
    VEC(struct structure) list;
};

/* Appends to an `out` that has no scopes the functions that hold one of the sorted addresses; NULL
 * means all. A function that is in several pieces is taken once. */
void pieces_merge(struct structure *out, const struct pieces *pieces, const uint64_t *addrs,
                  size_t addr_count);
void pieces_free(struct pieces *pieces);
