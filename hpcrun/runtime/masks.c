/* SPDX-License-Identifier: BSD-3-Clause */
/* Each thread's signal mask and alternate stack, as the kernel has them and as the program sees
 * them. */
#include <sys/auxv.h>

#include "hpcrun/runtime/real.h"
#include "hpcrun/runtime/signals.h"
#include "hpcrun/runtime/thread.h"

#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif

static __thread bool program_blocks_ours, held_for_program;
/* One that the program set, if it is too small for a signal frame; ours stays in its place. */
static __thread stack_t unusable_stack;

bool signals_program_blocks_ours(void)
{
    return program_blocks_ours;
}

void signals_hold_for_program(void)
{
    held_for_program = true;
}

void signals_restore_for_sampling(uint64_t mask)
{
    program_blocks_ours |= (mask & signal_bit(SAMPLE_SIGNAL)) != 0;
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

static void use_own_stack(const struct thread *thread)
{
    stack_t own = {.ss_sp = thread->own_stack, .ss_size = THREAD_STACK_SIZE};
    sys(SYS_sigaltstack, &own, NULL);
}

void signals_enter_thread(const struct thread *thread, bool blocks_ours)
{
    program_blocks_ours = blocks_ours;
    use_own_stack(thread);
}

bool signals_leave_thread(const struct thread *thread)
{
    stack_t none = {.ss_flags = SS_DISABLE}, old = {0};
    if (sys(SYS_sigaltstack, &none, &old) < 0)
        return false;
    if (old.ss_sp != thread->own_stack) /* the program's, which its destructors may look for */
        sys(SYS_sigaltstack, &old, NULL);
    return true;
}

/* The kernel accepts an alternate stack smaller than the frame that it would push there. */
static bool has_room_for_sample(const stack_t *stack)
{
    int saved_errno = errno;
    size_t frame = getauxval(AT_MINSIGSTKSZ) ?: 4096;
    errno = saved_errno;
    return stack->ss_size >= frame + 512;
}

HOOK int sigaltstack(const stack_t *stack, stack_t *old)
{
    const struct thread *thread = thread_self;
    if (!thread)
        return REAL(sigaltstack)(stack, old);
    stack_t before, wanted = stack ? *stack : (stack_t){0};
    uint64_t mask = signals_block_all();
    int result = REAL(sigaltstack)(stack, &before);
    if (result == 0 && before.ss_sp == thread->own_stack) {
        int on_it = before.ss_flags & SS_ONSTACK;
        before = unusable_stack;
        before.ss_flags = before.ss_sp ? on_it : SS_DISABLE;
    }
    if (result == 0 && stack) {
        bool disabled = wanted.ss_flags & SS_DISABLE, usable = has_room_for_sample(&wanted);
        unusable_stack = disabled || usable ? (stack_t){0} : wanted;
        if (disabled || !usable)
            use_own_stack(thread);
    }
    signals_restore(mask);
    if (result == 0 && old)
        *old = before;
    return result;
}
