/* SPDX-License-Identifier: BSD-3-Clause */
/* thread.h - the state of each measured thread.
 * Owner:   the thread, which changes it only with signals blocked, or inside guard.h's guard.
 *          The flusher reads it under `lock`.
 * Holds:   states are never freed; one whose thread has ended is used again. */
#pragma once

#include "hpcrun/openmp/state.h"
#include "hpcrun/runtime/cct.h"
#include "hpcrun/runtime/loan.h"
#include "hpcrun/runtime/lock.h"
#include "hpcrun/runtime/path_cache.h"
#include "hpcrun/runtime/rows.h"
#include "hpcrun/sources/placement.h"
#include "hpcrun/sources/source.h"
#include "hpcrun/statistics/statistics.h"
#include "hpcrun/timeline/timeline.h"
#include "hpcrun/unwind/module.h"
#include "hpcrun/wall/wall.h"
#include "lib/measurement/writer.h"

/* The runtime's own stack for each thread, so that it needs no room on the program's. */
#define THREAD_STACK_SIZE ((size_t)256 * 1024)

struct thread {
    struct span stack; /* the program's */
    uint64_t *frames;  /* room for one unwound path and its root */
    enum placeholder root;
    _Atomic uint32_t last_node;
    uint64_t long_handler_end_ns; /* when a handler that kept samples waiting last returned */
    bool sampling;
    volatile bool busy, has_deferred; /* see guard.h */
    struct loan loan;
    bool must_be_written; /* set by a part with data of its own on this thread, at every flush */
    _Atomic uint64_t counts[COUNT_KINDS];

    struct lock lock;
    bool running;
    struct thread_record record; /* as last read by thread_read_totals */
    uint64_t start_cpu_ns;
    bool in_file; /* the flusher's */

    /* From pthread_create until the thread starts. */
    void *(*function)(void *);
    void *argument;
    size_t stack_size;
    uint64_t inherited_hidden_mask;

    struct mpi_thread *mpi; /* NULL until some thread with this state calls MPI */

    char *own_stack;                   /* its low end */
    _Alignas(16) char tiny_stack[512]; /* enough for one system call */
    struct thread *next, *next_free;
    struct sampler samplers[MAX_EVENTS];
    struct interval_log *_Atomic intervals; /* NULL until the program names one */
    struct thread_timeline_state timeline;
    struct wall_state wall;
    struct thread_name_state name;
    struct cct *_Atomic io_files; /* NULL until the I/O part needs it */
    struct counters counters;
    struct thread_placement placement;
    struct path_cache paths;
    struct memory_thread *memory;
    struct openmp_thread openmp;
    struct cct tree;
    struct rows rows;
};

/* NULL in a thread that is not measured. */
extern __thread struct thread *thread_self;

/* Every state, running or not, linked by `next`. */
extern struct thread *_Atomic thread_list;

/* The calls that created threads. */
extern struct cct thread_origins;

void threads_start(void);
void threads_after_fork(void);

/* With signals blocked: a state for a thread that is about to be created, or NULL. The creator, if
 * it is measured, has `depth` frames of its call path in `frames`. */
struct thread *thread_take_state(const struct thread *creator, size_t depth);
void thread_release_state(void *state);

/* Starts measuring the calling thread, whose `stack` and `root` are set. */
void thread_begin(struct thread *thread);

/* Only the owner adds, so no locked instruction is needed. */
static inline void thread_count(struct thread *thread, enum count_kind kind, uint64_t amount)
{
    atomic_store_explicit(&thread->counts[kind], thread->counts[kind] + amount,
                          memory_order_relaxed);
}

/* The counts of threads that have ended, or never had a state. */
extern _Atomic uint64_t thread_past_counts[COUNT_KINDS];

/* Brings `record` up to date. Any thread, under the state's lock. */
void thread_read_totals(struct thread *thread);

/* The start of a thread's file in /proc, without its last newline; "" if it cannot be read. */
void thread_read_proc(uint32_t tid, const char *name, char *out, size_t size);

/* For how long a thread has waited for a CPU; 0 on a kernel that does not keep that. */
uint64_t thread_queued_ns(uint32_t tid);

void thread_stop_sampling(struct thread *thread);

/* Calls `function` on the runtime's stack. Signals must be blocked. */
void thread_run_on_own_stack(void (*function)(void *), void *argument);

/* The same, blocking signals meanwhile. */
void thread_run_aside(void (*function)(void *), void *argument);
