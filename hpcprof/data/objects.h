/* SPDX-License-Identifier: BSD-3-Clause */
/* objects.h - merges the origins of all threads and processes into data objects. */
#pragma once

#include "hpcprof/data/data.h"

struct object_key {
    uint32_t kind; /* enum origin_kind */
    uint32_t name, module;
    /* Of a heap object or mapping: the program's line that asked for it, within this context. */
    uint32_t context, file, line;
    uint64_t detail; /* what tells apart those that share all that */
};

struct object {
    uint64_t bytes, unseen, pages;
    uint64_t amounts[METRIC_FIRST_TOUCH];
    uint32_t branch; /* its line in the tree of data objects */
};

struct object_share {
    size_t input;
    uint32_t object;
    uint64_t bytes;
};

struct objects {
    INTERNED(struct object_key) keys;
    VEC(struct object) list;         /* as the keys */
    VEC(struct object_share) shares; /* of each size, by process */
};

/* Sets each origin's `object`, and a static variable's `largest`. */
void objects_find(struct objects *out, struct gathered *all, struct outcome *outcome);
void objects_free(struct objects *objects);
