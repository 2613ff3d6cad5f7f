/* SPDX-License-Identifier: BSD-3-Clause */
/* Each thread's signal mask, as the kernel has it and as the program sees it. */
#include "hpcrun/runtime/real.h"
#include "hpcrun/runtime/signals.h"
#include "hpcrun/runtime/thread.h"

static __thread bool program_blocks_ours, held_for_program;

bool signals_program_blocks_ours(void)
{
    return program_blocks_ours;
}

void signals_hold_for_program(void)
{
    held_for_program = true;
}

void signals_restore_for_sampling(uint64_t mask, bool creator_blocks_ours)
{
    program_blocks_ours = creator_blocks_ours || (mask & signal_bit(SAMPLE_SIGNAL));
    signals_restore(mask & ~signal_bit(SAMPLE_SIGNAL));
}

HOOK int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    if (!thread_self)
        return REAL(pthread_sigmask)(how, set, old);
    bool blocked_before = program_blocks_ours, named = set && sigismember(set, SAMPLE_SIGNAL);
    sigset_t allowed;
    if (named && how != SIG_UNBLOCK) {
        allowed = *set;
        sigdelset(&allowed, SAMPLE_SIGNAL);
    }
    int error = REAL(pthread_sigmask)(how, named && how != SIG_UNBLOCK ? &allowed : set, old);
    if (error)
        return error;
    if (old && blocked_before)
        sigaddset(old, SAMPLE_SIGNAL);
    if (named || (set && how == SIG_SETMASK))
        program_blocks_ours = named && how != SIG_UNBLOCK;
    if (held_for_program && !program_blocks_ours) {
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
