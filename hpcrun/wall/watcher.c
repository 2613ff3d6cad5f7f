/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/wall/watcher.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "hpcrun/runtime/descriptor.h"
#include "hpcrun/runtime/flush.h"
#include "hpcrun/runtime/guard.h"
#include "hpcrun/runtime/message.h"
#include "hpcrun/runtime/proc.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/runtime/real.h"
#include "hpcrun/runtime/signals.h"
#include "hpcrun/statistics/statistics.h"
#include "lib/base/hash.h"

#define ALONE_CHECK_NS (500 * NS_PER_MS)
#define MAX_SHARE 10 /* of a core; with many threads to visit, rounds are left out */
/* By this the C library has every thread change its ids. */
#define SETXID_SIGNAL (__SIGRTMIN + 1)

static struct {
    struct lock lock;
    bool has_begun;
    uint32_t thread_count, pauses;
    atomic_bool is_running;
    _Atomic uint32_t must_stop; /* a futex */
    pthread_t id;
    _Atomic int64_t sleeps;
    uint32_t tid;
} watcher = {.thread_count = 1};

/* A short slice lets it preempt a thread that shares its core, since Linux 6.12. */
static void ask_to_wake_promptly(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        uint32_t nice, priority;
        uint64_t slice_ns, deadline_ns, period_ns;
    } attr = {0};
    sys(SYS_prctl, PR_SET_TIMERSLACK, 1);
    if (sys(SYS_sched_getattr, 0, &attr, sizeof attr, 0) == 0 && attr.policy == SCHED_OTHER) {
        attr.slice_ns = 100 * NS_PER_US;
        sys(SYS_sched_setattr, 0, &attr, 0);
    }
}

/* False if it is to stop. */
static bool sleep_until(uint64_t time_ns)
{
    struct timespec time = {(time_t)(time_ns / NS_PER_S), (long)(time_ns % NS_PER_S)};
    while (!watcher.must_stop && monotonic_ns() < time_ns)
        sys(SYS_futex, &watcher.must_stop, FUTEX_WAIT_BITSET_PRIVATE, 0, &time, NULL,
            FUTEX_BITSET_MATCH_ANY);
    static __thread int64_t counted;
    struct rusage usage = {0};
    sys(SYS_getrusage, RUSAGE_THREAD, &usage);
    watcher.sleeps += usage.ru_nvcsw - counted;
    counted = usage.ru_nvcsw;
    return !watcher.must_stop && !process.stopped;
}

/* Returns the CPU time used since the last call. */
static uint64_t book_own_time(uint64_t *cpu_ns)
{
    uint64_t used_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) - *cpu_ns;
    *cpu_ns += used_ns;
    thread_past_counts[COUNT_OVERHEAD_NS] += used_ns;
    thread_past_counts[COUNT_WATCHER_NS] += used_ns;
    return used_ns;
}

/* Threads that leave by a raw system call tell nobody, and the watcher would outlive them. */
static void exit_if_alone(void)
{
    char text[1024];
    proc_read("/proc/self/stat", text, sizeof text);
    const char *name_end = strrchr(text, ')');
    if (!name_end || strncmp(name_end, ") Z", 3) != 0 || proc_word(name_end + 2, STAT_THREADS) != 2)
        return;
    int status = WEXITSTATUS((int)proc_word(name_end + 2, STAT_EXIT_CODE));
    process_end(STATE_EXITED, status, NULL);
    sys(SYS_exit_group, status);
}

/* A round comes at a random moment of each period, so it cannot lock onto a loop of that length. */
static void watch(void *unused)
{
    (void)unused;
    uint64_t period_ns = wall_period_ns, slot = monotonic_ns() / period_ns, cpu_ns = 0;
    for (uint64_t stride = 1, usual_ns = 0, checked_ns = 0;
         sleep_until((slot + stride) * period_ns + (hash_mix(slot, cpu_ns) >> 8) % period_ns);) {
        uint64_t periods = monotonic_ns() / period_ns - slot;
        slot += periods;
        for (struct thread *thread = thread_list; thread; thread = thread->next)
            wall_visit(thread, periods);
        usual_ns = (15 * usual_ns + book_own_time(&cpu_ns)) / 16;
        stride = usual_ns * MAX_SHARE / period_ns ?: 1;
        /* While every thread is blocked, nobody else would do these. */
        uint64_t now_ns = monotonic_ns();
        statistics_poll_if_due(now_ns);
        if (flush_is_due(now_ns)) {
            flush_periodic();
            book_own_time(&cpu_ns);
        }
        if (now_ns - checked_ns > ALONE_CHECK_NS) {
            checked_ns = now_ns;
            exit_if_alone();
        }
    }
}

static void *run_watcher(void *unused)
{
    static char *stack; /* the program's limit on stacks may be too low to unwind in */
    stack = stack ?: memory_map(THREAD_STACK_SIZE);
    signals_restore(~signal_bit(SETXID_SIGNAL));
    arch_float_hold();
    sys(SYS_prctl, PR_SET_NAME, "hpcrun-watcher");
    descriptor_leave_table();
    ask_to_wake_promptly();
    __atomic_store_n(&watcher.tid, (uint32_t)sys(SYS_gettid), __ATOMIC_RELEASE);
    if (stack)
        arch_call_on_stack(unused, watch, stack + THREAD_STACK_SIZE);
    return NULL;
}

static void start_watcher(void)
{
    watcher.must_stop = watcher.tid = 0;
    watcher.is_running = REAL(pthread_create)(&watcher.id, NULL, run_watcher, NULL) == 0;
    if (!watcher.is_running)
        message("cannot start a thread, so this process's blocked time is <unsampled>", NULL);
    /* The program must not go on while the watcher holds copies of its descriptors. */
    while (watcher.is_running && !__atomic_load_n(&watcher.tid, __ATOMIC_ACQUIRE))
        sys_sleep_ns(20 * NS_PER_US);
}

static void stop_watcher(void)
{
    watcher.must_stop = 1;
    sys(SYS_futex, &watcher.must_stop, FUTEX_WAKE_PRIVATE, 1);
    pthread_join(watcher.id, NULL);
    /* The kernel counts it as a thread for a little longer. */
    for (int i = 0; i < 10000 && sys(SYS_tgkill, process.identity.pid, watcher.tid, 0) == 0; i++)
        sys_sleep_ns(20 * NS_PER_US);
    watcher.is_running = false;
}

static void change_needs(int threads, int pauses, bool begins)
{
    if (!wall_period_ns || !process_is_measured())
        return;
    int saved_errno = errno, cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    uint64_t mask = signals_block_all();
    struct thread *thread = guard_enter_always(); /* what is allocated here is not the program's */
    if (lock_wait(&watcher.lock, LOCK_PATIENCE_NS)) {
        watcher.thread_count += (uint32_t)threads;
        watcher.pauses += (uint32_t)pauses;
        watcher.has_begun |= begins;
        bool is_needed = watcher.has_begun && watcher.thread_count && !watcher.pauses;
        if (is_needed != watcher.is_running)
            (is_needed ? start_watcher : stop_watcher)();
        lock_release(&watcher.lock);
    }
    if (thread)
        guard_leave(thread);
    signals_restore(mask);
    pthread_setcancelstate(cancellation, NULL);
    errno = saved_errno;
}

void watcher_add_thread(void)
{
    change_needs(1, 0, false);
}

void watcher_remove_thread(void)
{
    change_needs(-1, 0, false);
}

void watcher_begin(void)
{
    change_needs(0, 0, true);
}

void watcher_after_fork(void)
{
    watcher.has_begun = false;
    watcher.is_running = false;
    watcher.thread_count = thread_self != NULL;
    watcher.pauses = 0;
    watcher.sleeps = 0;
    lock_release(&watcher.lock);
}

bool watcher_is_running(void)
{
    return watcher.is_running;
}

int64_t watcher_sleeps(void)
{
    return watcher.sleeps;
}

HOOK pid_t fork(void)
{
    if (!wall_period_ns)
        return REAL(fork)();
    pid_t pid = REAL(fork)();
    if (pid == 0)
        watcher_begin();
    return pid;
}

/* The kernel refuses some of these to a process with a second thread. */
HOOK int unshare(int flags)
{
    change_needs(0, 1, false);
    int result = REAL(unshare)(flags);
    change_needs(0, -1, false);
    return result;
}

HOOK int setns(int fd, int type)
{
    change_needs(0, 1, false);
    int result = REAL(setns)(fd, type);
    change_needs(0, -1, false);
    return result;
}
