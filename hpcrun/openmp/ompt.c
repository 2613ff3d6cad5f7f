/* SPDX-License-Identifier: BSD-3-Clause */
/* The tool that LLVM's and Intel's OpenMP runtimes report to. The types and numbers are those of
 * the OpenMP 5 specification, so that building needs no such runtime. */
#include <dlfcn.h>

#include "hpcrun/arch/frame_record.h"
#include "hpcrun/openmp/locks.h"
#include "hpcrun/openmp/regions.h"
#include "hpcrun/runtime/guard.h"
#include "hpcrun/runtime/message.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/runtime/real.h"

enum {
    CALLBACK_PARALLEL_BEGIN = 3,
    CALLBACK_PARALLEL_END = 4,
    CALLBACK_TASK_SCHEDULE = 6,
    CALLBACK_IMPLICIT_TASK = 7,
    CALLBACK_SYNC_REGION_WAIT = 16,
    CALLBACK_MUTEX_RELEASED = 17,
    CALLBACK_MUTEX_ACQUIRE = 26,
    CALLBACK_MUTEX_ACQUIRED = 27,
    CALLBACK_NEST_LOCK = 28,

    SCOPE_BEGIN = 1,
    TASK_IMPLICIT = 2,
    TASK_YIELD = 2,
    TASK_SWITCH = 7,
    SYNC_TASKWAIT = 5,
    SYNC_TASKGROUP = 6,
    MUTEX_TEST_LOCK = 2,
    MUTEX_TEST_NEST_LOCK = 4,
};

union tool_data {
    uint64_t value;
    void *ptr;
};

struct task_frame {
    union tool_data exit_frame, enter_frame;
};

typedef void any_function(void);
typedef any_function *look_up_function(const char *name);

struct tool {
    int (*initialize)(look_up_function *look_up, int device, union tool_data *data);
    void (*finalize)(union tool_data *data);
    union tool_data data;
};

/* The runtime's inner frames are gone before the region ends, so its entry's frame is used. */
static void locate_region(struct thread *thread, struct region *region,
                          const struct task_frame *frame, const void *return_addr)
{
    const uint64_t *entry = frame ? frame->enter_frame.ptr : NULL;
    region->node = 0;
    if (entry && span_holds(thread->stack, (uint64_t)entry) &&
        arch_caller_of_frame(&region->registers, entry, return_addr))
        return;
    region->registers.pc = 0;
    if (guard_enter_always()) {
        region->node = guard_caller_node(thread);
        guard_leave(thread);
    }
}

static void on_parallel_begin(union tool_data *task, const struct task_frame *frame,
                              union tool_data *parallel, unsigned threads, int flags,
                              const void *return_addr)
{
    (void)task, (void)threads, (void)flags;
    struct thread *thread = thread_self;
    if (!thread)
        return;
    parallel->ptr = region_next(thread);
    if (parallel->ptr)
        locate_region(thread, parallel->ptr, frame, return_addr);
    region_open(thread);
}

static void on_parallel_end(void)
{
    if (thread_self)
        region_close(thread_self);
}

static void on_implicit_task(int scope, union tool_data *parallel, union tool_data *task,
                             unsigned threads, unsigned index, int flags)
{
    (void)task, (void)threads;
    if (thread_self && scope == SCOPE_BEGIN && index && flags & TASK_IMPLICIT && parallel->ptr)
        region_join(thread_self, parallel->ptr);
}

static void on_wait(int kind, int scope, union tool_data *parallel)
{
    struct thread *thread = thread_self;
    if (!thread)
        return;
    struct openmp_activity *own = &thread->openmp.now;
    own->wanted_lock = NULL;
    /* A region's last barrier ends without its data. That wait lasts until it closes, or for a
     * worker until the next begins. */
    if (scope == SCOPE_BEGIN)
        wait_begin(thread,
                   kind == SYNC_TASKWAIT || kind == SYNC_TASKGROUP ? WAIT_TASKS : WAIT_BARRIER);
    else if (parallel || (!own->team && !own->depth))
        wait_end(thread);
}

/* A task that is set aside keeps what it was waiting for. */
static void on_task_schedule(union tool_data *prior, int status, union tool_data *next)
{
    struct thread *thread = thread_self;
    if (!thread || !next)
        return;
    if (status == TASK_SWITCH || status == TASK_YIELD)
        prior->value = wait_end(thread);
    if (next->value)
        wait_begin(thread, (enum wait_kind)next->value);
    next->value = WAIT_NONE;
}

static void on_acquire(int kind, unsigned hint, unsigned implementation, const void *lock)
{
    (void)hint, (void)implementation;
    if (thread_self && kind != MUTEX_TEST_LOCK && kind != MUTEX_TEST_NEST_LOCK)
        lock_wanted(thread_self, lock, false);
}

static void on_acquired(int kind, const void *lock, const void *return_addr)
{
    (void)kind;
    if (thread_self)
        lock_acquired(thread_self, lock, return_addr);
}

static void on_released(int kind, const void *lock, const void *return_addr)
{
    (void)kind;
    if (thread_self)
        lock_released(thread_self, lock, return_addr);
}

static void on_nest_lock(void)
{
    if (thread_self)
        thread_self->openmp.now.wanted_lock = NULL;
}

static int initialize(look_up_function *look_up, int device, union tool_data *data)
{
    (void)device, (void)data;
    static const struct {
        int event;
        any_function *function;
    } callbacks[] = {
        {CALLBACK_PARALLEL_BEGIN, (any_function *)on_parallel_begin},
        {CALLBACK_PARALLEL_END, on_parallel_end},
        {CALLBACK_IMPLICIT_TASK, (any_function *)on_implicit_task},
        {CALLBACK_SYNC_REGION_WAIT, (any_function *)on_wait},
        {CALLBACK_TASK_SCHEDULE, (any_function *)on_task_schedule},
        {CALLBACK_MUTEX_ACQUIRE, (any_function *)on_acquire},
        {CALLBACK_MUTEX_ACQUIRED, (any_function *)on_acquired},
        {CALLBACK_MUTEX_RELEASED, (any_function *)on_released},
        {CALLBACK_NEST_LOCK, on_nest_lock},
    };
    int (*set)(int, any_function *) = (int (*)(int, any_function *))look_up("ompt_set_callback");
    for (size_t i = 0; set && i < sizeof callbacks / sizeof *callbacks; i++)
        set(callbacks[i].event, callbacks[i].function);
    return set != NULL;
}

static void finalize(union tool_data *data)
{
    (void)data;
}

HOOK struct tool *ompt_start_tool(unsigned version, const char *runtime);

/* A runtime takes one tool, so we give way to any other: one that is linked, one that the
 * environment names, or the one that LLVM loads for ThreadSanitizer. */
struct tool *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct tool ours = {initialize, finalize, {0}};
    __typeof__(&ompt_start_tool) next = dlsym(RTLD_NEXT, "ompt_start_tool");
    struct tool *other = next ? next(version, runtime) : NULL;
    const char *libraries = getenv("OMP_TOOL_LIBRARIES");
    bool gives_way = other || (libraries && *libraries) || dlsym(RTLD_DEFAULT, "__tsan_init");
    dlerror();
    if (!process_is_measured())
        return other;
    openmp_start_clock();
    openmp.is_active = true;
    if (gives_way && process.identity.rank <= 0)
        message("another OpenMP tool is in use, so OpenMP's regions and waits are not measured",
                NULL);
    return gives_way ? other : &ours;
}
