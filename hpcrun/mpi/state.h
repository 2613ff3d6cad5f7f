/* SPDX-License-Identifier: BSD-3-Clause */
/* state.h - what the MPI part keeps for the process and for each thread that calls MPI.
 * Threads: communicators, channels and requests are shared, under mpi_lock. The rest is the
 *          thread's own, and the flusher reads what is marked atomic.
 * Signals: the handler only adds to the thread's recent samples, and ends a burst of tests. */
#pragma once

#include "hpcrun/arch/ticks.h"
#include "hpcrun/mpi/functions.h"
#include "hpcrun/mpi/library.h"
#include "hpcrun/mpi/map.h"
#include "hpcrun/runtime/guard.h"

/* A moment, with the ticks that the thread had spent inside MPI until then. */
struct mark {
    int64_t ticks, inside;
};

/* The calls from one site, or the messages of one size to one rank. */
struct tally {
    uint64_t key;
    const struct function *function; /* NULL for messages */
    uint32_t node;
    /* For a test: how many of its loop's last samples there are, and a bit for each; see polls.h.
     */
    int loop_samples;
    uint32_t found_work;
    _Atomic uint64_t count, bytes, ticks;
    uint64_t written_count, written_bytes, written_ticks; /* the flusher's */
};

struct recent_sample {
    uint64_t time_ns;
    uint32_t node, ns;  /* `ns` is 0 once it has been recorded */
    uint8_t stride_log; /* it stands for 2 to this power of samples */
};

#define RECENT_SAMPLES 256

struct cpu_times {
    uint64_t now_ns, running_ns, queued_ns;
};

struct polls {
    uint64_t count; /* 0 if the last call was no test, or completed something */
    struct mark first;
    int64_t ticks, last_exit;
    uint64_t cpu_ns; /* a reading of the thread's CPU clock, or 0 */
    int64_t ticks_at_reading;
};

enum sample_place {
    SAMPLED_NOWHERE,
    SAMPLED_INSIDE,
    SAMPLED_OUTSIDE,
    SAMPLED_AT_WORK, /* outside, and in the program's own code */
};

/* Tests that are only counted: see polls.h. */
struct burst {
    unsigned length, untimed; /* how many may go untimed, and how many have */
    volatile enum sample_place sampled;
    volatile bool sampled_time; /* and not a count of events */
    bool was_inside;    /* the last sample that ended one, which is the best guess for the next */
    struct tally *site; /* of the last untimed one */
    unsigned streak;    /* of tight tests in a row */
    int64_t pace;       /* from one of those to the next */
    int64_t guessed;    /* ticks, less what is allowed */
};

#define BRISK_NS 5000

/* A receive that has been counted, and whose time the next call will book: see exchange.h. */
struct brisk_receive {
    struct tally *site;
    struct channel *channel;
    int64_t entry, exit; /* `exit` is 0 if the last call was no such receive */
};

struct mpi_thread {
    const void *_Atomic frame; /* of the wrapper that is running, or NULL */
    _Atomic int64_t entered;   /* when it began */
    int64_t inside;
    int64_t grain, brisk;     /* in ticks: see events.c; and BRISK_NS */
    mpi_word small_type;      /* a send of these, and no more than ... */
    int small_count;          /* ... this many, was small last time */
    struct mark synchronised; /* when it last left a collective of all ranks */
    struct brisk_receive brisk_receive;
    struct polls polls;
    struct burst burst;
    _Atomic int64_t measured;     /* the part of `inside` while measuring was on */
    struct cpu_times first, last; /* `last` is set at MPI_Finalize */

    struct map tally_map;
    struct chunks tallies;
    _Atomic uint32_t tally_count;

    unsigned grain_log, batch_rows;
    uint64_t batch_start_ns, last_event_ns;
    uint64_t samples_seen, samples_recorded;
    uint32_t recent_count;
    struct recent_sample recent[RECENT_SAMPLES];

    size_t scratch_size;
    void *scratch; /* for a call's requests and statuses */
    struct thread *thread;
};

struct mpi_process {
    _Atomic bool is_ready; /* between MPI_Init and MPI_Finalize */
    bool is_over, is_threaded;
    atomic_bool locked;
    int rank, size;
    const struct module *module;             /* the library's */
    uint64_t start_ns, start_on_ns, span_ns; /* the span is set at MPI_Finalize */
};

extern struct mpi_process mpi;

/* NULL until the thread's first call. */
extern __thread struct mpi_thread *mpi_self;

/* Sets up whatever is missing. NULL if this call cannot be measured. */
struct mpi_thread *mpi_prepare(void);

/* Inside the guard: the node of the function that is being called. */
uint32_t mpi_call_node(struct thread *thread, const struct function *function);

/* As the thread enters MPI_Finalize. */
void mpi_finish(struct mpi_thread *self);

/* Never held across a call that can block, or taken by a handler. */
static inline void mpi_lock(void)
{
    while (mpi.is_threaded && atomic_exchange_explicit(&mpi.locked, true, memory_order_acquire))
        sys(SYS_sched_yield);
}

static inline void mpi_unlock(void)
{
    atomic_store_explicit(&mpi.locked, false, memory_order_release);
}

/* For a counter that only its owner changes. */
#define OWNER_ADD(counter, amount)                                                                 \
    atomic_store_explicit(counter, atomic_load_explicit(counter, memory_order_relaxed) + (amount), \
                          memory_order_relaxed)

/* One moment on both clocks, and their ratio. Signal-safe. */
struct clock_reading {
    int64_t ticks;
    uint64_t ns;
    double ns_per_tick;
};

struct clock_reading mpi_read_clock(void);
