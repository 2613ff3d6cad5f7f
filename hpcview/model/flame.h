/* SPDX-License-Identifier: BSD-3-Clause */
/* flame.h - a profile's call paths by function, laid out side by side: a box is as wide as its
 * cost, and its callees lie within it, the heaviest first. Calls from different lines and loops of
 * one function are one box.
 * Cost: a hash probe for each frame. A box's callees are laid out when first asked for. */
#pragma once

#include "hpcview/model/profile.h"

#define FLAME_ROOT 0

struct flame_box {
    uint32_t context; /* the heaviest of those that it holds; DATABASE_NONE for the root */
    uint32_t source, parent, depth;
    uint32_t first_child, next_sibling; /* FLAME_ROOT for none */
    bool is_laid_out;                   /* its children are */
    double start, total, self;
};

struct flame {
    const struct profile *profile;
    VEC(struct flame_box) boxes;
    uint32_t *box_of; /* by context; for one with no cost, the nearest box above it */
};

typedef VEC(uint32_t) box_list;

void flame_init(struct flame *out, const struct profile *profile);
void flame_free(struct flame *flame);

/* The boxes from the root to `zoom`, then those within it that cost at least `least`, level by
 * level, until there are `limit` of them. The caller frees the list. */
box_list flame_in_sight(struct flame *flame, uint32_t zoom, double least, size_t limit);

/* How a box's call path differs from that of old runs, with all that it calls. */
struct flame_change {
    double old_cost, new_cost;
    bool exceeds_noise; /* of sampling */
};

/* By box. The old profiles are of the same metric, and are averaged. The caller frees it. */
struct flame_change *flame_changes(const struct flame *flame, const struct profile *old,
                                   size_t old_count);
