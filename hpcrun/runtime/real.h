/* SPDX-License-Identifier: BSD-3-Clause */
/* real.h - the definitions that the runtime's hooks stand in front of. */
#pragma once

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <threads.h>
#include <unistd.h>

/* Marks a function that the runtime exports. Each is listed in reviewed.txt. */
#define HOOK __attribute__((visibility("default")))

typedef int main_function(int, char **, char **);
int __libc_start_main(main_function *main, int argc, char **argv, void (*init)(void),
                      void (*fini)(void), void (*loader_fini)(void), void *stack_end);
pid_t _Fork(void);
void __gmon_start__(void);
extern void *__libc_stack_end; /* where the kernel put argc */
int execveat(int directory, const char *path, char *const argv[], char *const envp[], int flags);

#define REAL_FUNCTIONS(X)                                                                          \
    X(__libc_start_main)                                                                           \
    X(_Fork)                                                                                       \
    X(_exit)                                                                                       \
    X(daemon)                                                                                      \
    X(execve)                                                                                      \
    X(execvpe)                                                                                     \
    X(fexecve)                                                                                     \
    X(fork)                                                                                        \
    X(posix_spawn)                                                                                 \
    X(posix_spawnp)                                                                                \
    X(pthread_create)                                                                              \
    X(pthread_sigmask)                                                                             \
    X(quick_exit)                                                                                  \
    X(setns)                                                                                       \
    X(sigaction)                                                                                   \
    X(sigaltstack)                                                                                 \
    X(signal)                                                                                      \
    X(sysv_signal)                                                                                 \
    X(unshare)                                                                                     \
    X(thrd_create)

#define REAL_MEMBER(name) __typeof__(&name) name;
struct real_functions {
    REAL_FUNCTIONS(REAL_MEMBER)
};

extern struct real_functions real_functions;

/* Like dlsym(RTLD_NEXT, name), but gives the version that a program built today calls. */
void *real_find(const char *name);

/* Looks them all up at once, so that no hook enters the loader from a signal handler or vfork. */
void real_resolve(void);

/* A hook can run before the runtime's constructor. */
#define REAL(name) (real_functions.sigaction ? (void)0 : real_resolve(), real_functions.name)
