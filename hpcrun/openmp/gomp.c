/* SPDX-License-Identifier: BSD-3-Clause */
/* The hooks on libgomp's regions, barriers and locks. */
#include "hpcrun/openmp/gomp.h"

#include <dlfcn.h>

#include "hpcrun/openmp/locks.h"
#include "hpcrun/openmp/regions.h"

/* LLVM's runtime has these functions too, but reports through OMPT. */
static bool adopt_libgomp(void *scope)
{
    static void *_Atomic adopted;
    void *found = dlsym(scope, "GOMP_parallel"), *llvm = dlsym(scope, "__kmpc_fork_call");
    void *first = NULL;
    Dl_info ours, theirs;
    if (!found || (llvm && dladdr(found, &ours) && dladdr(llvm, &theirs) &&
                   ours.dli_fbase == theirs.dli_fbase))
        return false;
    openmp_start_clock();
    openmp.is_active = true;
    return atomic_compare_exchange_strong(&adopted, &first, found) || first == found;
}

struct late_family gomp_family = {.adopt = adopt_libgomp};

static void run_body(void *argument)
{
    struct region *region = argument;
    struct thread *thread = thread_self;
    if (thread && thread != region->opener)
        region_join(thread, region);
    region->body(region->data);
    if (thread)
        wait_begin(thread, WAIT_BARRIER);
}

/* Puts run_body in the place of the body. It must be inlined in a frame that outlasts the region.
 */
__attribute__((always_inline)) static inline void
enter_region(struct thread *thread, void (**body)(void *), void **data, bool has_reductions)
{
    struct region *region = region_next(thread);
    if (region) {
        arch_capture(&region->registers);
        region->node = 0;
        if (region->body != *body || region->data != *data) {
            region->body = *body;
            region->data = *data;
        }
        if (has_reductions)
            region->first_word = *(void **)*data;
        *body = run_body;
        *data = region;
    }
    region_open(thread);
}

/* A function that returns nothing leaves junk as the result, which its caller ignores. */
#define REGION_HOOK(name, has_reductions, parameters, arguments)                                   \
    LATE_DECLARE(name);                                                                            \
    static unsigned wrap_##name(void (*body)(void *), void *data, unsigned threads,                \
                                UNWRAP parameters)                                                 \
    {                                                                                              \
        struct thread *thread = thread_self;                                                       \
        if (thread)                                                                                \
            enter_region(thread, &body, &data, has_reductions);                                    \
        unsigned result = GOMP_NEXT(name)(body, data, threads, UNWRAP arguments);                  \
        if (thread)                                                                                \
            region_close(thread);                                                                  \
        return result;                                                                             \
    }                                                                                              \
    GOMP_HOOK(name)

#define LOOP_HOOK(name)                                                                            \
    REGION_HOOK(name, false, (long start, long end, long step, long chunk, unsigned flags),        \
                (start, end, step, chunk, flags))
#define RUNTIME_LOOP_HOOK(name)                                                                    \
    REGION_HOOK(name, false, (long start, long end, long step, unsigned flags),                    \
                (start, end, step, flags))

REGION_HOOK(GOMP_parallel, false, (unsigned flags), (flags));
REGION_HOOK(GOMP_parallel_reductions, true, (unsigned flags), (flags));
REGION_HOOK(GOMP_parallel_sections, false, (unsigned count, unsigned flags), (count, flags));
LOOP_HOOK(GOMP_parallel_loop_static);
LOOP_HOOK(GOMP_parallel_loop_dynamic);
LOOP_HOOK(GOMP_parallel_loop_guided);
LOOP_HOOK(GOMP_parallel_loop_nonmonotonic_dynamic);
LOOP_HOOK(GOMP_parallel_loop_nonmonotonic_guided);
RUNTIME_LOOP_HOOK(GOMP_parallel_loop_runtime);
RUNTIME_LOOP_HOOK(GOMP_parallel_loop_nonmonotonic_runtime);
RUNTIME_LOOP_HOOK(GOMP_parallel_loop_maybe_nonmonotonic_runtime);

/* Each of these takes a word or nothing and returns a word or nothing, so one type serves all. */
typedef uintptr_t word_function(void *);

#define WORD_HOOK(name, call)                                                                      \
    LATE_DECLARE(name);                                                                            \
    static uintptr_t wrap_##name(void *word)                                                       \
    {                                                                                              \
        struct thread *thread = thread_self;                                                       \
        word_function *next = GOMP_NEXT(name);                                                     \
        return thread ? (call) : next(word);                                                       \
    }                                                                                              \
    GOMP_HOOK(name)

static uintptr_t await(struct thread *thread, word_function *next, void *word, enum wait_kind kind)
{
    wait_begin(thread, kind);
    uintptr_t result = next(word);
    wait_end(thread);
    return result;
}

#define WAIT_HOOK(name, kind) WORD_HOOK(name, await(thread, next, word, kind))

WAIT_HOOK(GOMP_barrier, WAIT_BARRIER);
WAIT_HOOK(GOMP_barrier_cancel, WAIT_BARRIER);
WAIT_HOOK(GOMP_loop_end, WAIT_BARRIER);
WAIT_HOOK(GOMP_loop_end_cancel, WAIT_BARRIER);
WAIT_HOOK(GOMP_sections_end, WAIT_BARRIER);
WAIT_HOOK(GOMP_sections_end_cancel, WAIT_BARRIER);
WAIT_HOOK(GOMP_single_copy_start, WAIT_BARRIER);
WAIT_HOOK(GOMP_single_copy_end, WAIT_BARRIER);
WAIT_HOOK(GOMP_workshare_task_reduction_unregister, WAIT_BARRIER);
WAIT_HOOK(GOMP_taskwait, WAIT_TASKS);
WAIT_HOOK(GOMP_taskwait_depend, WAIT_TASKS);
WAIT_HOOK(GOMP_taskgroup_end, WAIT_TASKS);

/* `try_first` is the function that tests the lock, if there is one. */
static uintptr_t take(struct thread *thread, word_function *next, word_function *try_first,
                      void *word, const void *lock, const void *return_addr)
{
    if (!try_first || !(int)try_first(word)) {
        lock_wanted(thread, lock, false);
        next(word);
    }
    lock_acquired(thread, lock, return_addr);
    return 0;
}

static uintptr_t test(struct thread *thread, word_function *next, void *lock,
                      const void *return_addr)
{
    uintptr_t result = next(lock);
    if ((int)result)
        lock_acquired(thread, lock, return_addr);
    return result;
}

#define CALLER __builtin_return_address(0)

#define SECTION_HOOKS(start, end, try_first, lock)                                                 \
    WORD_HOOK(start, take(thread, next, try_first, word, lock, CALLER));                           \
    WORD_HOOK(end, (lock_released(thread, lock, CALLER), next(word)))

#define LOCK_HOOKS(kind)                                                                           \
    WORD_HOOK(omp_test_##kind, test(thread, next, word, CALLER));                                  \
    SECTION_HOOKS(omp_set_##kind, omp_unset_##kind, GOMP_NEXT(omp_test_##kind), word)

/* These stand for the locks that have no address in the program. */
static char critical_lock, atomic_lock, ordered_lock;

SECTION_HOOKS(GOMP_critical_start, GOMP_critical_end, NULL, &critical_lock);
SECTION_HOOKS(GOMP_critical_name_start, GOMP_critical_name_end, NULL, word);
SECTION_HOOKS(GOMP_atomic_start, GOMP_atomic_end, NULL, &atomic_lock);
SECTION_HOOKS(GOMP_ordered_start, GOMP_ordered_end, NULL, &ordered_lock);
LOCK_HOOKS(lock);
LOCK_HOOKS(nest_lock);
LOCK_HOOKS(lock_); /* Fortran's */
LOCK_HOOKS(nest_lock_);
