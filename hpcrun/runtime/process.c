/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/runtime/process.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "hpcrun/runtime/environment.h"
#include "hpcrun/runtime/flush.h"
#include "hpcrun/runtime/late.h"
#include "hpcrun/runtime/measuring.h"
#include "hpcrun/runtime/message.h"
#include "hpcrun/runtime/part.h"
#include "hpcrun/runtime/real.h"
#include "hpcrun/runtime/sample.h"
#include "hpcrun/runtime/signals.h"
#include "hpcrun/runtime/thread.h"
#include "hpcrun/unwind/cfi.h"
#include "hpcrun/unwind/unwind.h"
#include "hpcrun/wall/watcher.h"
#include "lib/base/shell_word.h"

struct process process;

uint32_t process_add_metric(const char *name, enum metric_unit unit)
{
    process.metrics[process.metric_count] =
        (struct measurement_metric){.name = (char *)name, .unit = unit, .total = TOTAL_AS_CHARGED};
    return process.metric_count++;
}

static void add_event_metrics(void)
{
    for (uint32_t i = 0; i < process.settings.event_count; i++) {
        const struct event *event = &process.settings.events[i];
        struct measurement_metric *metric =
            &process.metrics[process_add_metric(event->name, event->unit)];
        bool timed = event->unit != UNIT_EVENTS;
        metric->asked_microhz =
            timed ? NS_PER_S * 1000000 / event->period : event->rate_hz * 1000000;
        metric->asked_period = timed ? 0 : event->period;
        metric->total = timed ? TOTAL_CPU_TIME : TOTAL_COUNTER;
    }
}

bool process_is_measured(void)
{
    return process.identity.pid == sys(SYS_getpid);
}

static struct rusage read_usage(int who)
{
    struct rusage usage = {0};
    sys(SYS_getrusage, who, &usage);
    return usage;
}

static uint64_t children_cpu_ns(void)
{
    struct rusage usage = read_usage(RUSAGE_CHILDREN);
    return timeval_ns(usage.ru_utime) + timeval_ns(usage.ru_stime);
}

void process_read_usage(struct measurement_status *out)
{
    sys_clock_ns(CLOCK_THREAD_CPUTIME_ID); /* brings the kernel's figure for us up to date */
    struct rusage usage = read_usage(RUSAGE_SELF);
    uint64_t now_ns = monotonic_ns(), on_ns = measuring_on_ns(now_ns);
    out->elapsed_ns = now_ns - process.start_monotonic_ns;
    out->counts[COUNT_STOPPED_NS] = out->elapsed_ns > on_ns ? out->elapsed_ns - on_ns : 0;
    out->user_ns = timeval_ns(usage.ru_utime) - process.spent_user_ns;
    out->system_ns = timeval_ns(usage.ru_stime) - process.spent_system_ns;
    out->peak_rss_bytes = (uint64_t)usage.ru_maxrss * 1024;
}

/* A process with no samples leaves no file, unless it is a rank or all that was launched. */
static bool deserves_empty_file(enum process_state state)
{
    const struct measurement_identity *self = &process.identity;
    if (state == STATE_EXECED || self->origin == ORIGIN_FORK)
        return false;
    bool delegated = children_cpu_ns() - process.spent_children_ns > MEASUREMENT_YOUNG_THREAD_NS;
    return self->links_mpi || (self->pid == process.settings.launch_pid && !delegated);
}

struct ending {
    enum process_state state;
    int code;
    const ucontext_t *interrupted;
};

static void write_ending(void *argument)
{
    const struct ending *ending = argument;
    if (ending->interrupted && thread_self && !thread_self->busy)
        sample_note_position(thread_self, ending->interrupted);
    flush_end(ending->state, ending->code, deserves_empty_file(ending->state));
}

void process_end(enum process_state state, int code, const ucontext_t *interrupted)
{
    if (process_is_measured())
        thread_run_aside(write_ending, &(struct ending){state, code, interrupted});
}

static void write_status(void *unused)
{
    (void)unused;
    flush_reopen(deserves_empty_file(STATE_UNFINISHED));
}

void process_resume(void)
{
    if (process_is_measured())
        thread_run_aside(write_status, NULL);
}

static void take_identity(enum process_origin origin)
{
    struct measurement_identity *self = &process.identity;
    self->origin = origin;
    self->pid = (uint32_t)sys(SYS_getpid);
    self->parent_pid = (uint32_t)sys(SYS_getppid);
    self->start_ns = sys_clock_ns(CLOCK_REALTIME);
    self->start_monotonic_ns = process.start_monotonic_ns = monotonic_ns();
    process.spent_children_ns = children_cpu_ns();

    /* The kernel's clocks run on across exec, and an earlier program has its own file. */
    struct rusage usage = origin == ORIGIN_EXEC ? read_usage(RUSAGE_SELF) : (struct rusage){0};
    bool first = origin == ORIGIN_LAUNCHED;
    process.spent_user_ns = first ? process.settings.spent_user_ns : timeval_ns(usage.ru_utime);
    process.spent_system_ns = first ? process.settings.spent_system_ns : timeval_ns(usage.ru_stime);
}

/* The child uses this thread's tree again, so the watcher must not be changing it. */
static void before_fork(void)
{
    if (thread_self)
        loan_withhold(&thread_self->loan);
    cfi_before_fork();
}

static void after_fork_in_parent(void)
{
    if (thread_self)
        loan_allow(&thread_self->loan);
    cfi_after_fork(false);
}

static void after_fork_in_child(void)
{
    uint64_t mask = signals_block_all();
    take_identity(ORIGIN_FORK);
    measuring_after_fork();
    cfi_after_fork(true);
    modules_after_fork();
    flush_after_fork();
    signals_after_fork();
    PARTS_CALL(after_fork);
    threads_after_fork();
    if (thread_self)
        loan_allow(&thread_self->loan);
    signals_restore(mask);
}

static void describe_program(char **argv)
{
    static struct line command;
    static struct utsname system;
    for (char **word = argv; *word; word++) {
        line_add(&command, word == argv ? "" : " ");
        command.length += shell_word_write(command.text + command.length,
                                           sizeof command.text - command.length, *word);
    }
    sys(SYS_uname, &system);
    process.identity = (struct measurement_identity){
        .job_key = process.settings.job_key,
        .launch_key = process.settings.launch_key,
        .launch_ns = process.settings.launch_ns,
        .rank = environment_rank(),
        .world_size = environment_world_size(),
        .links_mpi = modules_include("libmpi"),
        .is_traced = process.settings.trace,
        .host = system.nodename,
        .executable = (char *)module_by_id(1)->path,
        .command = command.text,
    };
}

static void end_by_exit(int status, void *unused)
{
    (void)unused;
    signals_await_death();
    process_end(STATE_EXITED, status & 0xff, NULL);
}

static void start(char **argv, char **envp)
{
    static bool has_started;
    if (has_started)
        return;
    has_started = true;
    int saved_errno = errno;
    uint64_t float_state = arch_float_hold();
    if (!environ) /* an allocator that starts within our calls reads its options from there */
        environ = envp;
    real_resolve();
    late_clear_weak_references();
    if (environment_start(&process.settings, &process.directory) && unwind_start()) {
        describe_program(argv);
        take_identity(process.settings.is_first_program ? ORIGIN_LAUNCHED : ORIGIN_EXEC);
        /* Registered first, so these run closest to the fork and last at exit. */
        pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
        on_exit(end_by_exit, NULL);
        add_event_metrics();
        measuring_begin();
        parts_start();
        signals_start();
        threads_start();
        process_resume(); /* so that a rank killed at once is known to have started */
    }
    arch_float_restore(float_state);
    errno = saved_errno;
}

/* The runtime is linked with -z initfirst, so this runs before every other constructor, even the C
 * library's, and their time is sampled. */
__attribute__((constructor)) static void construct(int argc, char **argv, char **envp)
{
    (void)argc;
    start(argv, envp);
}

void process_start_early(void)
{
    if (environ) /* else the C library has yet to start, so our constructor is next */
        start((char **)__libc_stack_end + 1, environ);
}

/* Only one library can be first, and before glibc 2.34 that is libpthread. But every library calls
 * this ahead of its own constructors, in case the program was built for gprof. */
HOOK void __gmon_start__(void)
{
    process_start_early();
}

/* It tells where `main` is in a stripped program, and that the libraries are ready. */
HOOK int __libc_start_main(main_function *main, int argc, char **argv, void (*init)(void),
                           void (*fini)(void), void (*loader_fini)(void), void *stack_end)
{
    process.main_addr = (uint64_t)main;
    watcher_begin();
    return REAL(__libc_start_main)(main, argc, argv, init, fini, loader_fini, stack_end);
}

HOOK void _exit(int status)
{
    end_by_exit(status, NULL);
    REAL(_exit)(status);
    __builtin_unreachable();
}

/* The parent leaves by an _exit inside the C library. */
HOOK int daemon(int keep_directory, int keep_streams)
{
    process_end(STATE_EXITED, 0, NULL);
    int result = REAL(daemon)(keep_directory, keep_streams);
    if (result < 0)
        process_resume();
    watcher_begin();
    return result;
}

/* A fork that runs no atfork handlers. */
HOOK pid_t _Fork(void)
{
    if (!REAL(_Fork)) /* before glibc 2.34, for a program that found ours with dlsym */
        return REAL(fork)();
    if (!process_is_measured())
        return REAL(_Fork)();
    before_fork();
    pid_t pid = REAL(_Fork)();
    if (pid == 0)
        after_fork_in_child();
    else
        after_fork_in_parent();
    return pid;
}

HOOK void _Exit(int status)
{
    _exit(status);
}

/* The C library ends this with an _exit of its own, so the program's handlers run unmeasured. */
HOOK void quick_exit(int status)
{
    end_by_exit(status, NULL);
    REAL(quick_exit)(status);
    __builtin_unreachable();
}
