/* SPDX-License-Identifier: BSD-3-Clause */
/* Each thread's signal mask, as the kernel has it and as the program sees it. */
#include <string.h>

#include "hpcrun/runtime/real.h"
#include "hpcrun/runtime/signals.h"
#include "hpcrun/runtime/thread.h"

static __thread uint64_t hidden;      /* blocked for the program, but not for the kernel */
static __thread uint64_t kernel_mask; /* as our last call left it */
static __thread bool held_for_program;

uint64_t signals_hidden_mask(void)
{
    return hidden;
}

void signals_hold_for_program(void)
{
    held_for_program = true;
}

void signals_restore_for_sampling(uint64_t mask, uint64_t creator_hidden)
{
    hidden = creator_hidden | (mask & signal_bit(SAMPLE_SIGNAL));
    kernel_mask = mask & ~signal_bit(SAMPLE_SIGNAL);
    signals_restore(kernel_mask);
}

static uint64_t apply(int how, uint64_t mask, uint64_t set)
{
    return how == SIG_BLOCK ? mask | set : how == SIG_UNBLOCK ? mask & ~set : set;
}

HOOK int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    if (!thread_self)
        return REAL(pthread_sigmask)(how, set, old);
    sigset_t passed = {0}, before = {0};
    uint64_t asked = 0, ours = signals_never_blocked();
    if (set)
        memcpy(&asked, set, sizeof asked);
    passed.__val[0] = how == SIG_UNBLOCK ? asked : asked & ~ours;
    int error = REAL(pthread_sigmask)(how, set ? &passed : NULL, &before);
    if (error)
        return error;

    /* siglongjmp and the return from a handler restore a mask without our seeing it. */
    uint64_t ordinary = INT32_MAX & ~(signal_bit(SIGKILL) | signal_bit(SIGSTOP));
    if (kernel_mask & ~before.__val[0] & ordinary)
        hidden = 0;
    kernel_mask = set ? apply(how, before.__val[0], passed.__val[0]) : before.__val[0];
    before.__val[0] |= hidden;
    if (old)
        memcpy(old, &before, sizeof hidden);
    if (set)
        hidden = apply(how, hidden, how == SIG_UNBLOCK ? asked : asked & ours);
    if (held_for_program && !(hidden & signal_bit(SAMPLE_SIGNAL))) {
        held_for_program = false;
        sys(SYS_tgkill, sys(SYS_getpid), sys(SYS_gettid), SAMPLE_SIGNAL);
    }
    return 0;
}

HOOK int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    int error = pthread_sigmask(how, set, old);
    if (error)
        errno = error;
    return error ? -1 : 0;
}

/* BSD's interface, with which shells such as dash unblock what they blocked by the other. */
HOOK int sigsetmask(int mask)
{
    sigset_t set = {{(unsigned)mask}}, old;
    return pthread_sigmask(SIG_SETMASK, &set, &old) ? -1 : (int)old.__val[0];
}
