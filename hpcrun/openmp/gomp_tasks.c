/* SPDX-License-Identifier: BSD-3-Clause */
/* The hooks on libgomp's tasks, which tell a thread that runs one at a barrier from one that waits.
 * libgomp reads and writes a task's data, so nothing can be added to that. Instead each task
 * function gets a stand-in of its own. */
#include "hpcrun/openmp/gomp.h"
#include "hpcrun/openmp/regions.h"
#include "lib/base/hash.h"

#define STAND_INS 512
#define MAX_PROBES 32

typedef void task_function(void *);

static task_function *_Atomic bodies[STAND_INS];

__attribute__((noinline)) static void run_task(void *data, unsigned slot)
{
    struct thread *thread = thread_self;
    enum wait_kind kind = thread ? wait_end(thread) : WAIT_NONE;
    bodies[slot](data);
    if (kind)
        wait_begin(thread, kind);
}

/* Each appends an octal digit. */
#define EACH_8(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define EACH_64(X, n)                                                                              \
    EACH_8(X, n##0)                                                                                \
    EACH_8(X, n##1)                                                                                \
    EACH_8(X, n##2) EACH_8(X, n##3) EACH_8(X, n##4) EACH_8(X, n##5) EACH_8(X, n##6) EACH_8(X, n##7)
#define EACH_SLOT(X)                                                                               \
    EACH_64(X, 00)                                                                                 \
    EACH_64(X, 01)                                                                                 \
    EACH_64(X, 02) EACH_64(X, 03) EACH_64(X, 04) EACH_64(X, 05) EACH_64(X, 06) EACH_64(X, 07)

#define DEFINE_STAND_IN(slot)                                                                      \
    static void run_task_##slot(void *data)                                                        \
    {                                                                                              \
        run_task(data, slot);                                                                      \
    }
#define LIST_STAND_IN(slot) run_task_##slot,

EACH_SLOT(DEFINE_STAND_IN)

static task_function *const stand_ins[STAND_INS] = {EACH_SLOT(LIST_STAND_IN)};

/* The body itself if none is left. */
static task_function *stand_in_for(task_function *body)
{
    uint64_t start = hash_mix(0, (uintptr_t)body) >> 32;
    for (unsigned probe = 0; probe < MAX_PROBES; probe++) {
        unsigned slot = (unsigned)((start + probe) % STAND_INS);
        task_function *known = bodies[slot];
        if ((!known && atomic_compare_exchange_strong(&bodies[slot], &known, body)) ||
            known == body)
            return stand_ins[slot];
    }
    return body;
}

/* Older compilers pass fewer arguments; libgomp knows which from the flags. */
LATE_DECLARE(GOMP_task);
static void wrap_GOMP_task(task_function *body, void *data, void *copy, long size, long alignment,
                           bool is_deferred, unsigned flags, void *depend, int priority,
                           void *detach)
{
    GOMP_NEXT(GOMP_task)
    (stand_in_for(body), data, copy, size, alignment, is_deferred, flags, depend, priority, detach);
}
GOMP_HOOK(GOMP_task);

/* It waits for its tasks before it returns. */
#define TASKLOOP_HOOK(name)                                                                        \
    LATE_DECLARE(name);                                                                            \
    static void wrap_##name(task_function *body, void *data, void *copy, long size,                \
                            long alignment, unsigned flags, unsigned long count, int priority,     \
                            long start, long end, long step)                                       \
    {                                                                                              \
        struct thread *thread = thread_self;                                                       \
        if (thread)                                                                                \
            wait_begin(thread, WAIT_TASKS);                                                        \
        GOMP_NEXT(name)                                                                            \
        (stand_in_for(body), data, copy, size, alignment, flags, count, priority, start, end,      \
         step);                                                                                    \
        if (thread)                                                                                \
            wait_end(thread);                                                                      \
    }                                                                                              \
    GOMP_HOOK(name)

TASKLOOP_HOOK(GOMP_taskloop);
TASKLOOP_HOOK(GOMP_taskloop_ull);
