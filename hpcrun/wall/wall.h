/* SPDX-License-Identifier: BSD-3-Clause */
/* wall.h - the time that threads spend off the CPU, and where. Running time is cputime.c's.
 * No signal is sent for it: the watcher, a thread of ours, looks at the others from outside. */
#pragma once

#include "hpcrun/runtime/lock.h"

/* The watcher's account of one thread. */
struct wall_state {
    struct lock lock; /* keeps the thread, and so its stack, from ending during a visit */
    bool is_watched;
    bool was_measuring; /* at the last visit */
    bool is_decoded;    /* these two describe the path of `blocked_node` */
    uint8_t unwind_end;
    uint32_t blocked_node; /* where the last visit found it blocked, or 0 */
    uint64_t start_ns;
    uint64_t seen_ns, cpu_ns; /* the two clocks at the last visit */
    uint64_t queued_ns;       /* how much of its wait for a CPU has been charged */
    int64_t unbooked_ns;      /* time off the CPU, less what has been charged */
};

struct thread;

/* Between visits; 0 if wall time is not measured. */
extern uint64_t wall_period_ns;

/* For the watcher. `periods` have passed since its last round. */
void wall_visit(struct thread *thread, uint64_t periods);

extern const struct part wall_part;
