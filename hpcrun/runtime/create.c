/* SPDX-License-Identifier: BSD-3-Clause */
/* The hooks that create threads. They note the creator's call path, and have the new thread begin
 * its measurement before the program's function runs. */
#include "hpcrun/runtime/process.h"
#include "hpcrun/runtime/real.h"
#include "hpcrun/runtime/sample.h"
#include "hpcrun/runtime/signals.h"
#include "hpcrun/wall/watcher.h"

struct creation {
    struct registers registers;
    struct thread *child;
};

static void prepare_child(void *argument)
{
    struct creation *creation = argument;
    struct thread *creator = thread_self;
    if (creator && creator->busy) /* a hook is using its room for a path */
        creator = NULL;
    for (uint32_t i = 0; creator && creator->sampling && i < process.settings.event_count; i++)
        if (creator->samplers[i].source->before_create)
            creator->samplers[i].source->before_create(&creator->samplers[i]);
    struct unwind job = {.stack = creator ? creator->stack : (struct span){0}};
    size_t depth = creator ? sample_unwind_as_is(creator, &job, &creation->registers) : 0;
    creation->child = thread_take_state(creator, depth);
}

static size_t stack_size_of(const pthread_attr_t *attributes)
{
    size_t size = 0;
    pthread_attr_t defaults;
    if (!attributes)
        pthread_attr_init(&defaults);
    pthread_attr_getstacksize(attributes ? attributes : &defaults, &size);
    return size;
}

/* NULL if the thread is to run unmeasured. */
__attribute__((noinline)) static struct thread *
before_create(const pthread_attr_t *attributes, void *(*function)(void *), void *argument)
{
    process_start_early();
    if (!process_is_measured() || process.stopped)
        return NULL;
    struct creation creation = {0};
    arch_capture(&creation.registers);
    thread_run_aside(prepare_child, &creation);
    struct thread *child = creation.child;
    if (!child) {
        thread_past_counts[COUNT_THREADS]++;
        thread_past_counts[COUNT_THREADS_UNMEASURED]++;
        return NULL;
    }
    child->function = function;
    child->argument = argument;
    child->stack_size = stack_size_of(attributes);
    child->inherited_hidden_mask = signals_hidden_mask();
    watcher_add_thread();
    return child;
}

static void abandon_child(struct thread *child)
{
    thread_run_aside(thread_release_state, child);
    watcher_remove_thread();
}

/* It ends in a tail call, so the program's backtraces have no frame of ours. */
static void *run_thread(void *state)
{
    struct thread *thread = state;
    /* The C library keeps a thread's descriptor at the top of its stack. */
    thread->stack.end = (uint64_t)pthread_self();
    thread->stack.start = thread->stack.end - thread->stack_size;
    thread->root = PLACEHOLDER_THREAD_ROOT;
    thread_begin(thread);
    return thread->function(thread->argument);
}

HOOK int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*function)(void *),
                        void *argument)
{
    struct thread *child = before_create(attributes, function, argument);
    if (!child)
        return REAL(pthread_create)(id, attributes, function, argument);
    int error = REAL(pthread_create)(id, attributes, run_thread, child);
    if (error)
        abandon_child(child);
    return error;
}

/* An int and a pointer come back in the same register, so one start routine serves both. */
HOOK int thrd_create(thrd_t *id, thrd_start_t function, void *argument)
{
    struct thread *child = before_create(NULL, (void *(*)(void *))(void *)function, argument);
    if (!child)
        return REAL(thrd_create)(id, function, argument);
    int result = REAL(thrd_create)(id, (thrd_start_t)(void *)run_thread, child);
    if (result != thrd_success)
        abandon_child(child);
    return result;
}
