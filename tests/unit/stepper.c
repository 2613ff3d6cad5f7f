/* SPDX-License-Identifier: BSD-3-Clause */
#include "tests/unit/stepper.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

static struct step step;
static void (*observer)(const struct step *);

#ifdef __aarch64__

static bool stepping;

/* The child asks for one step by raising SIGUSR2, which is held until its handler has returned. */
void stepper_start(void)
{
    pid_t child = fork();
    if (child == 0 && ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0)
        return;
    int status = 0;
    while (child > 0 && waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
        long number = WSTOPSIG(status);
        ptrace(number == SIGUSR2 ? PTRACE_SINGLESTEP : PTRACE_CONT, child, NULL,
               number == SIGUSR2 ? 0 : number);
    }
    _exit(child > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : 1);
}

static void ask_for_step(void)
{
    if (stepping)
        raise(SIGUSR2);
}

static void toggle(mcontext_t *context)
{
    (void)context;
    stepping = !stepping;
    ask_for_step();
}

static void follow_calls(const struct registers *before, const struct registers *now)
{
    uint64_t next = before->pc + 4;
    if (step.depth && now->pc == step.return_addrs[step.depth - 1] &&
        *(const uint32_t *)before->pc >> 21 == 0x6b2) /* RET */
        step.depth--;
    else if (now->value[REG_LINK] == next && now->pc != next)
        step.return_addrs[step.depth++] = next;
}

#else

#define TRAP_FLAG 0x100

void stepper_start(void)
{
}

static void ask_for_step(void)
{
}

static void toggle(mcontext_t *context)
{
    context->gregs[REG_EFL] ^= TRAP_FLAG;
}

static void follow_calls(const struct registers *before, const struct registers *now)
{
    static uint64_t slots[STEPPER_MAX_DEPTH];
    uint64_t sp = now->value[REG_SP], pushed = *(const uint64_t *)sp;
    while (step.depth && slots[step.depth - 1] < sp)
        step.depth--;
    if (sp == before->value[REG_SP] - 8 && pushed - before->pc - 2 <= 6 && pushed != now->pc) {
        slots[step.depth] = sp;
        step.return_addrs[step.depth++] = pushed;
    }
}

#endif

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)info;
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    /* In a handler, as code that pushed the flags itself would have no rule for that. */
    if (number == SIGUSR1)
        return toggle(machine);
    struct registers before = step.registers;
    arch_registers_of(&step.registers, machine);
    follow_calls(&before, &step.registers);
    observer(&step);
    ask_for_step();
}

void stepper_run(void (*work)(void), void (*observe)(const struct step *))
{
    step = (struct step){0};
    observer = observe;
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
    sigaddset(&action.sa_mask, SIGUSR2);
    sigaction(SIGTRAP, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
    raise(SIGUSR1);
    work();
    raise(SIGUSR1);
}
