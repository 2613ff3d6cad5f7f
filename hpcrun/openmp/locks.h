/* SPDX-License-Identifier: BSD-3-Clause */
/* locks.h - waiting for critical sections, OpenMP's locks and mutexes, and who is to blame for it.
 * Threads: `thread` is the caller's own. `lock` is any address that stands for the lock.
 * Cost:    a reading of the tick counter at each event. Nothing that is shared is written. */
#pragma once

#include "hpcrun/openmp/part.h"

static inline void lock_wanted(struct thread *thread, const void *lock, bool is_mutex)
{
    struct openmp_activity *own = &thread->openmp.now;
    own->wants_mutex = is_mutex;
    own->wanted_since = arch_ticks();
    own->wanted_lock = lock;
}

/* Ends the wait, if there was one. `return_addr` is that of the program's call. */
void lock_acquired(struct thread *thread, const void *lock, const void *return_addr);

void lock_released(struct thread *thread, const void *lock, const void *return_addr);

/* Whether the thread wants a lock that another holds or wants too. */
bool lock_is_contended(const struct thread *thread);

/* Blames a sample for the threads that wait for the locks which its thread holds. */
void locks_sampled(struct sample *sample, uint64_t value);
