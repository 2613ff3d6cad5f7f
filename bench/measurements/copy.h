/* SPDX-License-Identifier: BSD-3-Clause */
/* copy.h - writes one rank of a large job, which is a real job many times over.
 * All copies keep the real times, so a rank's partner may be in any of them: messages between the
 * last rank and the first go to the next copy, which makes one ring, and collectives span them all.
 * Each rank differs in its costs, in some of its call paths, and in how early it comes to each MPI
 * call. Each host's wall clock is off by some milliseconds. */
#pragma once

#include "bench/measurements/original.h"

#define RANKS_PER_HOST 16

struct job {
    VEC(struct original) originals; /* by rank */
    uint32_t world_size;            /* a multiple of their number */
    const char *directory;
};

/* The caller frees it. */
char *copy_host_name(uint32_t rank);

/* Many threads may call this at once. */
int copy_write(const struct job *job, uint32_t rank, struct error *err);
