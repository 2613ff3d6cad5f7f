/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/runtime/thread.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "hpcrun/runtime/flush.h"
#include "hpcrun/runtime/message.h"
#include "hpcrun/runtime/part.h"
#include "hpcrun/runtime/proc.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/runtime/real.h"
#include "hpcrun/runtime/sample.h"
#include "hpcrun/runtime/signals.h"
#include "hpcrun/unwind/unwind.h"
#include "hpcrun/wall/watcher.h"

#define GUARD_SIZE ((size_t)64 * 1024)
#define MAX_MAIN_STACK (16ull << 30)
/* Where each thread creates the next, paths would otherwise grow without end. */
#define MAX_GENERATIONS 8

__thread struct thread *thread_self;
struct thread *_Atomic thread_list;
struct cct thread_origins;
_Atomic uint64_t thread_past_counts[COUNT_KINDS];

static struct lock pool_lock; /* over the free list and the origins */
static struct thread *free_threads;
static _Atomic uint32_t next_number;
static pthread_key_t exit_key;

void thread_run_on_own_stack(void (*function)(void *), void *argument)
{
    struct thread *thread = thread_self;
    char *here = __builtin_frame_address(0);
    uint64_t float_state = arch_float_hold();
    if (thread)
        loan_withhold(&thread->loan);
    if (!thread || (size_t)(here - thread->own_stack) < THREAD_STACK_SIZE)
        function(argument);
    else
        arch_call_on_stack(argument, function, thread->own_stack + THREAD_STACK_SIZE);
    if (thread)
        loan_allow(&thread->loan);
    arch_float_restore(float_state);
}

void thread_run_aside(void (*function)(void *), void *argument)
{
    uint64_t mask = signals_block_all();
    thread_run_on_own_stack(function, argument);
    signals_restore(mask);
}

/* One mapping: a guard, our stack, the state, and room for a path. */
static struct thread *new_state(void)
{
    size_t frames_size = (UNWIND_MAX_FRAMES + 1) * sizeof(uint64_t);
    char *block = memory_map(GUARD_SIZE + THREAD_STACK_SIZE + sizeof(struct thread) + frames_size);
    if (!block)
        return NULL;
    sys(SYS_mprotect, block, GUARD_SIZE, PROT_NONE);
    struct thread *thread = (struct thread *)(block + GUARD_SIZE + THREAD_STACK_SIZE);
    thread->own_stack = block + GUARD_SIZE;
    thread->frames = (uint64_t *)(thread + 1);
    thread->next = thread_list;
    while (!atomic_compare_exchange_weak(&thread_list, &thread->next, thread))
        continue;
    return thread;
}

static void reset_state(struct thread *thread, uint32_t origin_node)
{
    cct_clear(&thread->tree);
    path_cache_clear(&thread->paths);
    memset(thread->counts, 0, sizeof thread->counts);
    thread->record = (struct thread_record){.number = next_number++, .origin_node = origin_node};
    thread->last_node = 0;
    thread->rows.head = thread->rows.tail = 0;
    thread->in_file = thread->must_be_written = thread->busy = thread->has_deferred = false;
}

static unsigned count_generations(uint32_t origin_node)
{
    unsigned count = 0;
    for (uint32_t at = origin_node; at; at = cct_node(&thread_origins, at)->parent)
        count += cct_node(&thread_origins, at)->frame == frame_make(0, PLACEHOLDER_THREAD_ROOT);
    return count;
}

struct thread *thread_take_state(const struct thread *creator, size_t depth)
{
    if (!lock_wait(&pool_lock, LOCK_PATIENCE_NS))
        return NULL;
    uint32_t origin = creator ? creator->record.origin_node : 0;
    if (creator && count_generations(origin) < MAX_GENERATIONS)
        origin = cct_insert(&thread_origins, origin, creator->frames, depth);
    struct thread *thread = free_threads;
    if (thread)
        free_threads = thread->next_free;
    lock_release(&pool_lock);

    thread = thread ?: new_state();
    if (thread)
        reset_state(thread, origin);
    return thread;
}

void thread_release_state(void *state)
{
    if (!lock_wait(&pool_lock, LOCK_PATIENCE_NS))
        return;
    ((struct thread *)state)->next_free = free_threads;
    free_threads = state;
    lock_release(&pool_lock);
}

void thread_read_proc(uint32_t tid, const char *name, char *out, size_t size)
{
    struct line path;
    line_start(&path, "/proc/self/task/");
    line_add_number(&path, tid, 10, 1);
    line_add(&path, "/");
    line_add(&path, name);
    if (proc_read(path.text, out, size) && *out && out[strlen(out) - 1] == '\n')
        out[strlen(out) - 1] = '\0';
}

uint64_t thread_queued_ns(uint32_t tid)
{
    char text[96];
    thread_read_proc(tid, "schedstat", text, sizeof text);
    return (uint64_t)proc_word(text, 1);
}

void thread_read_totals(struct thread *thread)
{
    struct thread_record *record = &thread->record;
    uint64_t clock_ns = sys_clock_ns(thread_clock(record->tid, CPU_CLOCK_EXACT));
    if (clock_ns)
        record->cpu_ns = clock_ns - thread->start_cpu_ns;
    record->last_node = thread->last_node;
    record->metric_count = process.settings.event_count;
    for (uint32_t i = 0; thread->sampling && i < record->metric_count; i++)
        if (thread->samplers[i].source->read_total)
            thread->samplers[i].source->read_total(&thread->samplers[i], &record->totals[i]);
}

/* Signals are blocked, or no sample can come yet. */
static void start_sampling(struct thread *thread)
{
    uint64_t float_state = arch_float_hold();
    thread_self = thread;
    thread->record.tid = (uint32_t)sys(SYS_gettid);
    thread->start_cpu_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    thread_count(thread, COUNT_THREADS, 1);
    pthread_setspecific(exit_key, thread);
    bool all_started = true;
    for (uint32_t i = 0; i < process.settings.event_count; i++)
        all_started &= sampler_start(&thread->samplers[i], thread, i);
    thread_count(thread, COUNT_THREADS_UNMEASURED, !all_started);
    thread->sampling = true;
    PARTS_CALL(thread_start, thread);
    __atomic_store_n(&thread->running, true, __ATOMIC_RELEASE);
    arch_float_restore(float_state);
}

void thread_begin(struct thread *thread)
{
    uint64_t mask = signals_block_all();
    start_sampling(thread);
    altstack_enter_thread(thread);
    signals_restore_for_sampling(mask, thread->inherited_hidden_mask);
}

void thread_stop_sampling(struct thread *thread)
{
    for (uint32_t i = 0; thread->sampling && i < process.settings.event_count; i++)
        thread->samplers[i].source->stop(&thread->samplers[i]);
    thread->sampling = false;
}

static void end_thread(void *state)
{
    struct thread *thread = state;
    PARTS_CALL(thread_end, thread);
    sample_book_deferred(thread);
    if (!lock_wait(&thread->lock, LOCK_PATIENCE_NS)) {
        thread_stop_sampling(thread);
        return;
    }
    thread_read_totals(thread);
    thread_stop_sampling(thread);
    lock_release(&thread->lock);
    flush_thread_end(thread);
}

static void at_thread_exit(void *state)
{
    /* Destructors run in rounds, ours first in each, so the program's are sampled if ours waits. */
    static __thread int rounds;
    if (++rounds < PTHREAD_DESTRUCTOR_ITERATIONS && pthread_setspecific(exit_key, state) == 0)
        return;
    if (!process_is_measured())
        return;
    struct thread *thread = state;
    uint64_t mask = signals_block_all();
    thread_run_on_own_stack(end_thread, thread);
    thread_self = NULL;
    if (altstack_leave_thread() && !thread->running)
        thread_release_state(thread);
    signals_restore(mask);
    watcher_remove_thread();
}

void threads_start(void)
{
    struct thread *thread = pthread_key_create(&exit_key, at_thread_exit) == 0 ? new_state() : NULL;
    if (!thread)
        return;
    /* The kernel maps nothing within the limit below the main stack. */
    struct rlimit limit = {0};
    sys(SYS_prlimit64, 0, RLIMIT_STACK, NULL, &limit);
    uint64_t top = (uint64_t)__libc_stack_end;
    thread->stack.start = top - (limit.rlim_cur < MAX_MAIN_STACK ? limit.rlim_cur : MAX_MAIN_STACK);
    thread->stack.end = top;
    thread->root = PLACEHOLDER_PROGRAM_ROOT;
    reset_state(thread, 0);
    thread_begin(thread);
}

/* Other threads' states may have been copied in mid-change, so they are left behind. */
void threads_after_fork(void)
{
    for (struct thread *other = thread_list; other; other = other->next)
        for (uint32_t i = 0; other->sampling && i < process.settings.event_count; i++)
            other->samplers[i].source->abandon(&other->samplers[i]);
    struct thread *thread = thread_self;
    thread_list = thread;
    free_threads = NULL;
    next_number = 0;
    memset(thread_past_counts, 0, sizeof thread_past_counts);
    memset(&thread_origins, 0, sizeof thread_origins);
    lock_release(&pool_lock);
    if (!thread)
        return;
    thread->next = NULL;
    lock_release(&thread->lock);
    reset_state(thread, 0);
    start_sampling(thread);
}
