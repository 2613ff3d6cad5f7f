/* SPDX-License-Identifier: BSD-3-Clause */
/* rough.h - shared by the programs that break profilers.
 * A program is a set of cases, each an exported `void name(void)`; `PROGRAM name` runs one. A case
 * prints what a profiler might disturb, and calls burn() where the profile must show time. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The suite also runs on glibc 2.28, with the nearest that it has. */
#if !__GLIBC_PREREQ(2, 34)
#define _Fork fork
#define closefrom(first) syscall(SYS_close_range, first, ~0U, 0)
#define execveat(directory, path, argv, envp, flags) execve(path, argv, envp)
#define pthread_attr_setsigmask_np(attributes, mask) pthread_sigmask(SIG_BLOCK, mask, NULL)
#define AT_MINSIGSTKSZ 51
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* Ends the program with CHECK_FAILED unless the condition holds. */
#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))
#define CHECK_FAILED 97
__attribute__((noreturn)) void check_failed(const char *file, int line, const char *condition);

/* The command line: the program, the case, and the case's own arguments. */
extern char **arguments;

/* These three use integers only, leave errno alone and are safe in a signal handler. */
int64_t clock_us(clockid_t clock);
void spin(int turns);
/* Uses that much of the calling thread's CPU time, nearly all of it in user mode. */
void burn(int milliseconds);

pthread_t start_thread(void *(*body)(void *));
void *join_thread(pthread_t thread);
/* Waits for the child, which must exit with status 0. */
void await_child(pid_t child);
void handle_signal(int number, void (*handler)(int), int flags);
void set_limit(int resource, rlim_t value);
/* Guarded below, so that an overflow is a crash. */
void *allocate_stack(size_t bytes);
/* Tells the test that the case has reached its place, and stays there. */
__attribute__((noreturn)) void announce_and_sleep(void);

#ifdef __cplusplus
}
#endif
