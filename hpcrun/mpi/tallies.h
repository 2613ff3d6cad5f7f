/* SPDX-License-Identifier: BSD-3-Clause */
/* tallies.h - each thread's exact counts: of calls by site, and of messages by rank and size.
 * Cost: one hash probe. Only a site's first call unwinds the stack. */
#pragma once

#include "hpcrun/mpi/state.h"

void tallies_declare(void);

/* For the flusher. */
void tallies_write(struct mpi_thread *self, double ns_per_tick);

/* Never NULL: when memory is spent, counts go to a tally that nobody reads. */
struct tally *tally_create(struct mpi_thread *self, uint64_t key, const struct function *function);

static inline struct tally *tally_find(struct mpi_thread *self, uint64_t key,
                                       const struct function *function)
{
    return map_find(&self->tally_map, key) ?: tally_create(self, key, function);
}

/* One site can call several functions, through a pointer. */
static inline uint64_t site_key(const void *return_addr, enum function_id id)
{
    return (uint64_t)return_addr << 8 | id;
}

#define MESSAGE_KEY 0xff /* in place of a function */

static inline void tally_message(struct mpi_thread *self, int destination, uint64_t bytes)
{
    uint64_t bits = bytes ? 64 - (unsigned)__builtin_clzll(bytes) : 0;
    struct tally *tally =
        tally_find(self, (uint64_t)destination << 16 | bits << 8 | MESSAGE_KEY, NULL);
    OWNER_ADD(&tally->count, 1);
    OWNER_ADD(&tally->bytes, bytes);
}
