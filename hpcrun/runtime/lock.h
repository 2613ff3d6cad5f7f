/* SPDX-License-Identifier: BSD-3-Clause */
/* lock.h - the runtime's only kind of lock. All zeros is unlocked.
 * It is held only by the runtime, with every signal blocked, so no thread waits for itself or for
 * the program. Even so, every wait has a limit. */
#pragma once

#include "hpcrun/runtime/sys.h"

/* For a wait that data depends on: long enough for a slow file system. */
#define LOCK_PATIENCE_NS (10 * NS_PER_S)

struct lock {
    atomic_bool held;
};

static inline bool lock_try(struct lock *lock)
{
    return !atomic_exchange(&lock->held, true);
}

static inline bool lock_wait(struct lock *lock, uint64_t limit_ns)
{
    uint64_t start_ns = 0;
    while (!lock_try(lock)) {
        uint64_t now_ns = monotonic_ns();
        start_ns = start_ns ? start_ns : now_ns;
        if (now_ns - start_ns > limit_ns)
            return false;
        if (now_ns - start_ns > 20 * NS_PER_US) /* the holder may need this CPU */
            sys_sleep_ns((now_ns - start_ns) / 4);
    }
    return true;
}

static inline void lock_release(struct lock *lock)
{
    atomic_store_explicit(&lock->held, false, memory_order_release);
}
