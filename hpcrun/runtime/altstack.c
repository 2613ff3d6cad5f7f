/* SPDX-License-Identifier: BSD-3-Clause */
/* The alternate signal stack. The kernel always has ours, so a sample needs no room on the
 * program's, which may be tiny, in use, or freed. A signal for an SA_ONSTACK handler therefore
 * lands on ours, and is sent again with the program's stack, or none, put in its place for that one
 * delivery. */
#include <string.h>

#include "hpcrun/runtime/real.h"
#include "hpcrun/runtime/signals.h"
#include "hpcrun/runtime/thread.h"

static __thread stack_t program_stack = {.ss_flags = SS_DISABLE};

/* From the first delivery to the second, between which no other signal is let in. */
static __thread struct {
    int number;
    uint64_t interrupted_mask, handler_mask;
} resent;

static stack_t own_stack(const struct thread *thread)
{
    return (stack_t){.ss_sp = thread->own_stack, .ss_size = THREAD_STACK_SIZE};
}

static bool stack_holds(stack_t stack, uint64_t addr)
{
    return addr - (uint64_t)stack.ss_sp < stack.ss_size;
}

static void install(void *stack)
{
    sys(SYS_sigaltstack, stack, NULL);
}

/* The kernel will not replace the stack that its caller is on, so this calls from a third. The
 * return from the handler would put back the one in `context`. Signals must be blocked. */
static void switch_stacks(struct thread *thread, ucontext_t *context, stack_t stack)
{
    context->uc_stack = stack;
    arch_call_on_stack(&stack, install, thread->tiny_stack + sizeof thread->tiny_stack);
}

void altstack_enter_thread(struct thread *thread)
{
    stack_t own = own_stack(thread);
    install(&own);
}

bool altstack_leave_thread(void)
{
    return sys(SYS_sigaltstack, &program_stack, NULL) == 0;
}

static bool send_again(int number, siginfo_t *info, ucontext_t *context, uint64_t handler_mask)
{
    if (sys(SYS_rt_tgsigqueueinfo, sys(SYS_getpid), sys(SYS_gettid), number, info) < 0)
        return false;
    resent.number = number;
    resent.handler_mask = handler_mask;
    uint64_t all_others = ~signal_bit(number);
    memcpy(&resent.interrupted_mask, &context->uc_sigmask, sizeof all_others);
    memcpy(&context->uc_sigmask, &all_others, sizeof all_others);
    switch_stacks(thread_self, context, program_stack);
    return true;
}

static bool lands_on_own_stack(const struct thread *thread, const ucontext_t *context)
{
    struct registers interrupted;
    arch_registers_of(&interrupted, &context->uc_mcontext);
    /* One that interrupts a handler there has to stay below it. */
    return stack_holds(own_stack(thread), (uint64_t)context) &&
           !stack_holds(own_stack(thread), interrupted.value[REG_SP]);
}

bool altstack_reach_program_stack(int number, siginfo_t *info, ucontext_t *context)
{
    struct thread *thread = thread_self;
    uint64_t mask = signals_block_all();
    if (thread && resent.number == number) {
        resent.number = 0;
        memcpy(&context->uc_sigmask, &resent.interrupted_mask, sizeof mask);
        switch_stacks(thread, context, own_stack(thread));
        mask = resent.handler_mask;
    } else if (thread && lands_on_own_stack(thread, context) &&
               send_again(number, info, context, mask)) {
        return false;
    }
    signals_restore(mask & ~signal_bit(SAMPLE_SIGNAL));
    return true;
}

HOOK int sigaltstack(const stack_t *stack, stack_t *old)
{
    struct thread *thread = thread_self;
    if (!thread)
        return REAL(sigaltstack)(stack, old);
    stack_t before = program_stack;
    bool on_it = stack_holds(before, (uint64_t)__builtin_frame_address(0));
    before.ss_flags |= on_it ? SS_ONSTACK : 0;
    if (stack && on_it) {
        errno = EPERM;
        return -1;
    }
    if (stack) {
        /* The kernel judges the request, and tidies it. */
        uint64_t mask = signals_block_all();
        int result = REAL(sigaltstack)(stack, NULL);
        if (result == 0 && sys(SYS_sigaltstack, NULL, &program_stack) == 0)
            altstack_enter_thread(thread);
        signals_restore(mask);
        if (result < 0)
            return -1;
    }
    if (old)
        *old = before;
    return 0;
}
