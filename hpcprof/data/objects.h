/* SPDX-License-Identifier: BSD-3-Clause */
/* objects.h - merges the origins of all threads and processes into data objects. */
#pragma once

#include "hpcprof/data/sightings.h"

struct object_key {
    uint32_t kind; /* enum origin_kind */
    uint32_t name, module;
    /* Of a heap object or mapping: the program's line that asked for it, within this context. */
    uint32_t context, file, line;
    uint64_t detail; /* what tells apart those that share all that */
};

struct object {
    struct object_key key;
    uint32_t context; /* its line in the tree of data objects */
};

typedef VEC(struct object) object_list;

/* On the leader. Makes the findings on the sightings, and adds the tree of data objects with its
 * metrics to the profile. */
object_list objects_find(struct sightings *sightings, struct outcome *outcome);
