/* SPDX-License-Identifier: BSD-3-Clause */
/* The hooks on pthread's mutexes. A mutex is tried first, so only a real wait is timed. */
#include "hpcrun/openmp/mutexes.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

#pragma weak plumbline_mutex_events

static void ignore_wish(const void *mutex)
{
    (void)mutex;
}

static void ignore_try(const void *mutex, bool is_held, const void *return_addr)
{
    (void)mutex, (void)is_held, (void)return_addr;
}

static void ignore_release(const void *mutex, const void *return_addr)
{
    (void)mutex, (void)return_addr;
}

static struct mutex_events events = {ignore_wish, ignore_try, ignore_release};
static int (*next_lock)(pthread_mutex_t *), (*next_trylock)(pthread_mutex_t *);
static int (*next_timedlock)(pthread_mutex_t *, const struct timespec *);
static int (*next_unlock)(pthread_mutex_t *);

/* False for a call from within dlsym, by way of an allocator. There is only one thread then, since
 * this has run before any other is made, so that call needs no lock. */
static bool find_next(void)
{
    static bool is_binding;
    if (next_unlock || is_binding)
        return next_unlock;
    is_binding = true;
    next_lock = dlsym(RTLD_NEXT, "pthread_mutex_lock");
    next_trylock = dlsym(RTLD_NEXT, "pthread_mutex_trylock");
    next_timedlock = dlsym(RTLD_NEXT, "pthread_mutex_timedlock");
    next_unlock = dlsym(RTLD_NEXT, "pthread_mutex_unlock");
    if (&plumbline_mutex_events)
        events = plumbline_mutex_events;
    return true;
}

__attribute__((constructor)) static void start(void)
{
    find_next();
}

static bool is_held(int result)
{
    return result == 0 || result == EOWNERDEAD;
}

static int take(pthread_mutex_t *mutex, const struct timespec *deadline, const void *return_addr)
{
    if (!find_next())
        return 0;
    int result = next_trylock(mutex);
    if (result == EBUSY) {
        events.wanted(mutex);
        result = deadline ? next_timedlock(mutex, deadline) : next_lock(mutex);
    }
    events.tried(mutex, is_held(result), return_addr);
    return result;
}

int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    return take(mutex, NULL, __builtin_return_address(0));
}

int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline)
{
    return take(mutex, deadline, __builtin_return_address(0));
}

int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
    if (!find_next())
        return 0;
    int result = next_trylock(mutex);
    if (is_held(result))
        events.tried(mutex, true, __builtin_return_address(0));
    return result;
}

int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    if (!find_next())
        return 0;
    events.releasing(mutex, __builtin_return_address(0));
    return next_unlock(mutex);
}
