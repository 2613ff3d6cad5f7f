/* SPDX-License-Identifier: BSD-3-Clause */
/* signals.h - shares signals with a program that believes it has them to itself.
 *
 * Samples arrive as SIGURG. Its default action is to do nothing, so one that outlives our handler
 * cannot kill the program; and unlike a real-time signal, it cannot queue up while it is blocked
 * until the kernel sends a fatal SIGIO instead.
 *
 * The program is shown the actions, masks and alternate stacks that it asked for. Meanwhile the
 * kernel has SIGURG unblocked, and a handler of ours on each signal that would end the process. */
#pragma once

#include <signal.h>

#include "hpcrun/runtime/sys.h"

#define SAMPLE_SIGNAL SIGURG

struct thread;

static inline uint64_t signal_bit(int number)
{
    return 1ull << (number - 1);
}

/* Returns the mask to restore. */
static inline uint64_t signals_block_all(void)
{
    uint64_t all = UINT64_MAX, old = 0;
    sys(SYS_rt_sigprocmask, SIG_SETMASK, &all, &old, sizeof all);
    return old;
}

static inline void signals_restore(uint64_t mask)
{
    sys(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

/* In actions.c */

void signals_start(void);
void signals_after_fork(void);

/* What a timer of ours carries as its value, plus the metric's number. */
#define SIGNAL_TIMER_COOKIE 0x504c4d00

/* Waits while another thread is writing the profile out on a fatal signal, so that this one does
 * not exit first, with a status that the program would not have had. */
void signals_await_death(void);

/* Ours, and the faults that only we handle: a blocked fault ends a process at once. */
uint64_t signals_never_blocked(void);

/* A new program inherits an ignored or blocked signal, so the kernel needs the program's view. */
void signals_before_exec(void);
void signals_after_failed_exec(void);

/* In masks.c */

/* Restores a new thread's mask, which may have been inherited with the sampling signal in it. */
void signals_restore_for_sampling(uint64_t mask, uint64_t creator_hidden);

/* The signals that the program has blocked in this thread, and the kernel has not. */
uint64_t signals_hidden_mask(void);

/* Keeps a SIGURG meant for the program until it unblocks that signal. */
void signals_hold_for_program(void);

/* In altstack.c */

/* Signals must be blocked. Leaving fails if our stack is in use, and so cannot be given away. */
void altstack_enter_thread(struct thread *thread);
bool altstack_leave_thread(void);

/* First thing in a handler that stands for one with SA_ONSTACK. If false, return at once: the
 * signal will come again, on the stack where the program expects it. */
bool altstack_reach_program_stack(int number, siginfo_t *info, ucontext_t *context);
