/* SPDX-License-Identifier: BSD-3-Clause */
/* shelf.h - where all that grows with the number of threads waits for a later step: parcels under
 * numbered keys, in a scratch file of each member beside the database. First put, then open, then
 * get. Workers may put or get at once.
 * Cost: memory for an entry a parcel. The files are mapped, and their pages given back as reading
 * goes on. */
#pragma once

#include <stdio.h>

#include "hpcprof/team/team.h"
#include "lib/base/files.h"

struct shelf_entry {
    uint64_t key, offset, size, member;
};

typedef VIEW(struct shelf_entry) shelf_entries;

struct shelf {
    const struct team *team;
    const char *name; /* no two may share one */
    FILE *file;
    uint64_t size;
    parcel gathered;                 /* the end of the file, which is not written yet */
    VEC(struct shelf_entry) entries; /* by key, once it is open */
    struct mapping *mappings;        /* by member */
    uint64_t mapped_bytes;
    _Atomic uint64_t bytes_read;
};

void shelf_init(struct shelf *out, const struct team *team, const char *name);

/* Only after a collective call that follows the last reading, as others may be using the file. */
void shelf_free(struct shelf *shelf);

/* No two parcels, on any members, may have one key. An empty one is not kept. */
int shelf_put(struct shelf *shelf, uint64_t key, const parcel *bytes, struct error *err);

/* Which parcels a member can read. */
enum shelf_reach {
    SHELF_OWN,
    SHELF_OWN_OF_ALL_LISTED, /* its own, though `entries` lists everyone's */
    SHELF_ALL,
};

/* COLLECTIVE */
int shelf_open(struct shelf *shelf, enum shelf_reach reach, struct error *err);

/* The entries with keys from `first` until before `end`. */
shelf_entries shelf_between(const struct shelf *shelf, uint64_t first, uint64_t end);

/* The bytes stay valid until the shelf is freed. There are none under a key that was not put. */
struct cursor shelf_read(struct shelf *shelf, const struct shelf_entry *entry);
struct cursor shelf_get(struct shelf *shelf, uint64_t key);

/* For a pointer that is kept. Tell of the reading through it, so that its pages are given back. */
const void *shelf_locate(const struct shelf *shelf, uint64_t key);
void shelf_count_reading(struct shelf *shelf, size_t bytes);
