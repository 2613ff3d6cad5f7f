/* SPDX-License-Identifier: BSD-3-Clause */
/* sightings.h - the distinct origins of data in all processes, and the distinct uses of each. There
 * are few, so the leader can judge them all, and each process's rows follow from its findings. */
#pragma once

#include "hpcprof/data/data.h"

#define KIND_UNATTRIBUTED DATA_KINDS

/* Fields that do not apply are DATABASE_NONE. */
struct sighting_key {
    uint32_t kind;          /* enum origin_kind, or KIND_UNATTRIBUTED */
    uint32_t frame;         /* that allocated it */
    uint32_t module;        /* of a static variable */
    uint32_t thread_number; /* of a stack */
    uint64_t addr;          /* of a static variable, or 0 */
    uint32_t use_frame, use_metric;
};

struct sighting {
    uint64_t first_seen; /* the input, and then a position in it */

    /* The leader's findings. */
    uint32_t object;       /* or DATABASE_NONE */
    uint32_t context;      /* in the tree of data objects, of the use or else of the object */
    uint32_t twin_metric;  /* of a use: its column in that tree */
    uint64_t static_bytes; /* of a variable that has a symbol, or 0 */
};

struct sightings {
    INTERNED(struct sighting_key) keys;
    VEC(struct sighting) list;
};

/* Numbers the process's origins, touches and accesses. Not thread-safe. */
void sightings_add(struct sightings *sightings, struct gathered *process,
                   const struct merged_input *input);

/* COLLECTIVE. Gives the leader those of all members, in its numbers and in a fixed order. */
struct sightings sightings_gather(const struct sightings *own, const struct outcome *outcome);

/* COLLECTIVE. Copies the findings on all of them, which the leader has made, to each member's own.
 */
void sightings_take_findings(struct sightings *own, struct sightings *all,
                             const struct outcome *outcome);

void sightings_free(struct sightings *sightings);
