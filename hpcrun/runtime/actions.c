/* SPDX-License-Identifier: BSD-3-Clause */
/* The handlers that the kernel has, and the actions that the program is shown in their place. */
#include <string.h>

#include "hpcrun/runtime/flush.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/runtime/real.h"
#include "hpcrun/runtime/sample.h"
#include "hpcrun/runtime/signals.h"

static struct sigaction asked[NSIG];
static _Atomic uint32_t dying_tid;

static int set_action(int number, const struct sigaction *action);

static bool ends_process_by_default(int number)
{
    static const int others[] = {SIGKILL, SIGSTOP, SIGCHLD, SIGCONT, SIGTSTP,
                                 SIGTTIN, SIGTTOU, SIGURG,  SIGWINCH};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (number == others[i])
            return false;
    /* Real-time signals are left alone, and the kernel shields a namespace's first process. */
    return number < __SIGRTMIN && process.identity.pid != 1;
}

static bool is_function(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

uint64_t signals_never_blocked(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    uint64_t mask = signal_bit(SAMPLE_SIGNAL);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        if (asked[faults[i]].sa_handler == SIG_DFL)
            mask |= signal_bit(faults[i]);
    return mask;
}

static void call_program(int number, siginfo_t *info, void *context)
{
    struct sigaction action = asked[number];
    if (action.sa_flags & SA_RESETHAND)
        set_action(number, &(struct sigaction){.sa_handler = SIG_DFL});
    if (is_function(&action)) /* a one-argument handler ignores the rest */
        action.sa_sigaction(number, info, context);
}

static void pass_to_program(siginfo_t *info, ucontext_t *context)
{
    if (signals_hidden_mask() & signal_bit(SAMPLE_SIGNAL))
        return signals_hold_for_program();
    uint64_t interrupted_mask, handler_mask;
    memcpy(&interrupted_mask, &context->uc_sigmask, sizeof interrupted_mask);
    memcpy(&handler_mask, &asked[SAMPLE_SIGNAL].sa_mask, sizeof handler_mask);
    signals_restore(interrupted_mask | handler_mask | signal_bit(SAMPLE_SIGNAL));
    call_program(SAMPLE_SIGNAL, info, context);
}

struct delivery {
    siginfo_t *info;
    ucontext_t *context;
};

static void take_sample(void *argument)
{
    const struct delivery *delivery = argument;
    sample_handle(delivery->info, delivery->context);
}

static void on_sample_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    bool from_perf = info->si_code >= POLL_IN && info->si_code <= POLL_HUP;
    bool from_timer =
        info->si_code == SI_TIMER && (info->si_value.sival_int & ~0xff) == SIGNAL_TIMER_COOKIE;
    if (from_perf || from_timer)
        thread_run_on_own_stack(take_sample, &(struct delivery){info, context});
    else
        pass_to_program(info, context);
}

/* Stands in for the default action. The signal is sent again as it came, and ends the process when
 * this returns, so a core dump shows the program's own registers. */
static void on_fatal_signal(int number, siginfo_t *info, void *context)
{
    uint32_t tid = (uint32_t)sys(SYS_gettid), nobody = 0;
    if (info->si_code <= 0 && signals_hidden_mask() & signal_bit(number)) {
        /* No fault, but sent to a thread that has blocked it. It waits, as it would have. */
        sigaddset(&((ucontext_t *)context)->uc_sigmask, number);
        if (info->si_code == SI_TKILL)
            sys(SYS_tgkill, sys(SYS_getpid), tid, number);
        else
            sys(SYS_kill, sys(SYS_getpid), number);
        return;
    }
    if (process_is_measured() && !atomic_compare_exchange_strong(&dying_tid, &nobody, tid))
        signals_await_death();
    process_end(STATE_SIGNALLED, number, context);

    static const uint64_t default_action[4];
    sys(SYS_rt_sigaction, number, default_action, NULL, sizeof(uint64_t));
    sigdelset(&((ucontext_t *)context)->uc_sigmask, number); /* as sigsuspend leaves it */
    if (sys(SYS_rt_tgsigqueueinfo, sys(SYS_getpid), tid, number, info) < 0)
        sys(SYS_tgkill, sys(SYS_getpid), tid, number);
}

/* Stands in for a handler of the program's that needs something done before or after it. */
static void on_program_signal(int number, siginfo_t *info, void *context)
{
    if (asked[number].sa_flags & SA_ONSTACK && !altstack_reach_program_stack(number, info, context))
        return;
    if (number != SIGABRT)
        return call_program(number, info, context);
    call_program(number, info, context);
    /* abort now ends the process without our knowing. After a mere kill, it runs on. */
    process_end(STATE_SIGNALLED, number, context);
    flush_allow_more();
}

void signals_await_death(void)
{
    if (!dying_tid || dying_tid == sys(SYS_gettid) || !process_is_measured())
        return;
    for (uint64_t start_ns = monotonic_ns(); monotonic_ns() - start_ns < 2 * LOCK_PATIENCE_NS;)
        sys_sleep_ns(10 * NS_PER_MS);
}

static struct sigaction our_action(void (*handler)(int, siginfo_t *, void *), int flags)
{
    struct sigaction action = {.sa_sigaction = handler,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | flags};
    memset(&action.sa_mask, 0xff, sizeof action.sa_mask); /* sigfillset omits cancellation */
    return action;
}

static struct sigaction kernel_action(int number, struct sigaction action)
{
    if (number == SAMPLE_SIGNAL)
        return our_action(on_sample_signal,
                          is_function(&action) ? action.sa_flags & SA_RESTART : SA_RESTART);
    if (action.sa_handler == SIG_DFL && ends_process_by_default(number))
        return our_action(on_fatal_signal, SA_RESTART);
    if (!is_function(&action))
        return action;

    /* Handlers are sampled, once they are on the right stack. */
    (action.sa_flags & SA_ONSTACK ? sigaddset : sigdelset)(&action.sa_mask, SAMPLE_SIGNAL);
    if (number == SIGABRT || action.sa_flags & (SA_ONSTACK | SA_RESETHAND)) {
        action.sa_sigaction = on_program_signal;
        action.sa_flags = (int)((unsigned)action.sa_flags & ~SA_RESETHAND) | SA_SIGINFO;
    }
    return action;
}

static int install(int number, const struct sigaction *action)
{
    struct sigaction before = asked[number], actual = kernel_action(number, *action);
    asked[number] = *action;
    int result = REAL(sigaction)(number, &actual, NULL);
    if (result < 0)
        asked[number] = before;
    return result;
}

/* A child of vfork has actions of its own, but shares `asked` with its parent. */
static int set_action(int number, const struct sigaction *action)
{
    return process_is_measured() ? install(number, action) : REAL(sigaction)(number, action, NULL);
}

static int read_action(int number, struct sigaction *out)
{
    if (REAL(sigaction)(number, NULL, out) < 0)
        return -1;
    if (out->sa_sigaction == on_sample_signal || out->sa_sigaction == on_fatal_signal ||
        out->sa_sigaction == on_program_signal)
        *out = asked[number];
    else if (is_function(out) && out->sa_handler == asked[number].sa_handler)
        out->sa_mask = asked[number].sa_mask;
    return 0;
}

void signals_start(void)
{
    struct sigaction inherited;
    for (int number = 1; number < __SIGRTMIN; number++)
        if ((number == SAMPLE_SIGNAL || ends_process_by_default(number)) &&
            read_action(number, &inherited) == 0)
            install(number, &inherited);
}

void signals_after_fork(void)
{
    dying_tid = 0;
}

void signals_before_exec(void)
{
    uint64_t hidden = signals_hidden_mask();
    struct sigaction action;
    if (read_action(SAMPLE_SIGNAL, &action) == 0 && action.sa_handler == SIG_IGN)
        REAL(sigaction)(SAMPLE_SIGNAL, &action, NULL);
    sys(SYS_rt_sigprocmask, SIG_BLOCK, &hidden, NULL, sizeof hidden);
}

void signals_after_failed_exec(void)
{
    uint64_t hidden = signals_hidden_mask();
    if (process_is_measured() && asked[SAMPLE_SIGNAL].sa_handler == SIG_IGN)
        install(SAMPLE_SIGNAL, &asked[SAMPLE_SIGNAL]);
    sys(SYS_rt_sigprocmask, SIG_UNBLOCK, &hidden, NULL, sizeof hidden);
}

HOOK int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction before;
    if (read_action(number, &before) < 0)
        return -1;
    if (action && set_action(number, action) < 0)
        return -1;
    if (old)
        *old = before;
    return 0;
}

/* The C library chooses the flags, and then we take the action over. */
static sighandler_t set_handler(__typeof__(&signal) set, int number, sighandler_t handler)
{
    struct sigaction before, action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    if (read_action(number, &before) < 0)
        return SIG_ERR;
    bool measured = process_is_measured();
    if ((number != SAMPLE_SIGNAL || !measured) &&
        (set(number, handler) == SIG_ERR || REAL(sigaction)(number, NULL, &action) < 0))
        return SIG_ERR;
    if (measured)
        install(number, &action);
    return before.sa_handler;
}

HOOK sighandler_t signal(int number, sighandler_t handler)
{
    return set_handler(REAL(signal), number, handler);
}

HOOK sighandler_t sysv_signal(int number, sighandler_t handler)
{
    return set_handler(REAL(sysv_signal), number, handler);
}

HOOK sighandler_t bsd_signal(int number, sighandler_t handler);
HOOK sighandler_t bsd_signal(int number, sighandler_t handler)
{
    return signal(number, handler);
}

HOOK int sigignore(int number)
{
    return sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

HOOK sighandler_t sigset(int number, sighandler_t handler)
{
    bool holds = handler == SIG_HOLD;
    struct sigaction before, action = {.sa_handler = handler};
    sigset_t only = {0}, blocked;
    if (sigaddset(&only, number) < 0 || sigaction(number, holds ? NULL : &action, &before) < 0 ||
        sigprocmask(holds ? SIG_BLOCK : SIG_UNBLOCK, &only, &blocked) < 0)
        return SIG_ERR;
    return sigismember(&blocked, number) ? SIG_HOLD : before.sa_handler;
}

/* What `signal` means to a program built for strict ISO C. */
HOOK sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return sysv_signal(number, handler);
}
