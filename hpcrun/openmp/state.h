/* SPDX-License-Identifier: BSD-3-Clause */
/* state.h - what each thread keeps about its OpenMP regions, waits and locks.
 * Words:   a thread that opens a region is its opener, and the team's others are workers. A pool is
 *          a thread that is no worker, with all the workers below it. Times are in arch_ticks.
 * Owner:   the thread. Others read it without a lock, and so only for estimates, but for a region
 *          that they have pinned. */
#pragma once

#include <stdatomic.h>

#include "hpcrun/arch/arch.h"

#define MAX_REGION_DEPTH 8
#define MAX_HELD_LOCKS 8
#define CACHE_LINE 64

struct thread;

enum wait_kind {
    WAIT_NONE,
    WAIT_BARRIER,
    WAIT_TASKS,
};

/* A closed region that was chosen to stand for `weight` ticks of regions. */
struct notice {
    int64_t opened, closed, weight;
    uint32_t opener_number, node; /* its <omp barrier>, in the opener's tree */
};

/* One serves all the regions that a thread opens at one depth. */
struct region {
    /* Workers read this line in every region, so it is written only when it changes. */
    _Alignas(CACHE_LINE) void *first_word; /* of `data`; libgomp looks there for reductions */
    void (*body)(void *);
    void *data;
    struct thread *opener, *pool;
    _Atomic uint32_t notice_count;

    _Alignas(CACHE_LINE) atomic_bool is_open;
    atomic_uint readers; /* of the opener's stack, which must stay until they have gone */
    uint32_t node;       /* of the call that opened it, or 0 if `registers` lead there */
    int64_t opened, credit;
    struct notice notice;
    struct registers registers;
};

struct held_lock {
    const void *lock, *return_addr;
    int64_t since;
};

struct openmp_activity {
    volatile enum wait_kind wait;
    volatile int64_t wait_since;
    int64_t wait_credit;
    struct thread *pool;
    uint32_t depth; /* of the regions that it has open */

    /* As a worker. */
    struct region *team; /* the last that it joined */
    uint32_t notices_seen;
    int64_t idle_credit;
    uint64_t idle_ns, barrier_ns; /* between bodies; and the part that its tree has */

    /* As the head of a pool. */
    int64_t serial_since, serial_credit;
    uint64_t serial_ns; /* times the number of workers */
    uint64_t start_ns;  /* measured before its first region */
    int most_workers;

    const void *volatile wanted_lock;
    volatile int64_t wanted_since;
    bool wants_mutex; /* rather than a lock of OpenMP's */
    volatile uint32_t held_count;
    int64_t lock_wait_credit, hold_credit;
    uint64_t owed_ns, blamed_at_release_ns, blamed_by_samples_ns;
    struct held_lock held[MAX_HELD_LOCKS];
};

struct openmp_thread {
    _Alignas(CACHE_LINE) struct openmp_activity now;
    _Alignas(CACHE_LINE) atomic_int worker_count; /* of the pool that it heads */
    struct region regions[MAX_REGION_DEPTH];
};
