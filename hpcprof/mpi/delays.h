/* SPDX-License-Identifier: BSD-3-Clause */
/* delays.h - sums up waits by who was late. A delay is all the waiting in one context for one
 * thread of one rank. Each block of waiting ranks puts its sums on a shelf, addressed to the blocks
 * of the late ones, where they are added up. So no worker holds more than one block's delays. */
#pragma once

#include "hpcprof/mpi/ranks.h"

#define WITNESSES 4

/* One recorded wait, with its partner's side. */
struct step {
    struct stretch own, late;
    int64_t duration;
    uint8_t grain_log;
};

/* One of the ranks that waited most. The late rank is compared with these. */
struct witness {
    uint32_t input;
    double ns, own_ns;
    VIEW(struct step) steps; /* none if there are no more witnesses */
};

struct delay_key {
    uint32_t late, late_thread; /* an input, and a thread in it */
    uint32_t context;           /* the line context of the waiting */
};

struct delay {
    struct delay_key key;
    uint32_t late_context; /* of a call that it came late to */
    double ns;
    /* The part that the late rank spent in MPI itself, beyond what the waiting one did. */
    double chained_ns;
    struct witness witnesses[WITNESSES];
};

struct delays {
    VEC(struct delay) list;
    INTERNED(struct delay_key) keys;
};

int delay_key_compare(const void *left, const void *right);

/* Adds to the delay with the part's key. The witnesses' steps are not copied. */
void delays_add(struct delays *delays, const struct delay *part);

/* From one block of waiting ranks. */
int delays_send(struct delays *delays, struct shelf *shelf, size_t block, const struct ranks *ranks,
                struct error *err);

/* All in which a rank of this block was late, by key, once the shelf is open. */
struct delays delays_receive(struct shelf *shelf, size_t block);

void delays_free(struct delays *delays);

/* How much longer the late rank was outside MPI than the waiting one, since they last met. */
static inline double wait_extra_work_ns(const struct step *wait)
{
    return (double)(wait->late.length - wait->late.inside) -
           (double)(wait->own.length - wait->own.inside);
}
