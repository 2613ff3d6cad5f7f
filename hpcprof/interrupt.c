/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/interrupt.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/files.h"
#include "lib/base/new_file.h"
#include "lib/base/progress.h"
#include "lib/database/staging.h"

#define SWEEPS 20
#define PAUSE_BETWEEN_SWEEPS_US 100000

static sigset_t fatal_signals;

/* A child that outlives us: it is told the folder through a pipe, and removes it when that closes.
 */
static struct {
    pid_t pid;
    int pipe;
} janitor = {.pipe = -1};

/* It keeps standard error, so that a launcher which waits for our output waits for it too. */
__attribute__((noreturn)) static void be_janitor(int from)
{
    setsid(); /* launchers kill a rank's whole group */
    char folder[PATH_MAX + 1] = "";
    size_t length = 0;
    for (ssize_t part; (part = read(from, folder + length, PATH_MAX - length)) > 0;)
        length += (size_t)part;
    /* The name counts only with its end. Other ranks may write there until they are killed too. */
    struct error ignored;
    for (int i = 0; length > strlen(folder) && i < SWEEPS && access(folder, F_OK) == 0; i++)
        if (files_remove_tree(folder, &ignored) < 0)
            usleep(PAUSE_BETWEEN_SWEEPS_US);
    _exit(0);
}

static void hire_janitor(void)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return;
    janitor.pid = fork();
    if (janitor.pid == 0) {
        close(ends[1]);
        be_janitor(ends[0]);
    }
    close(ends[0]);
    janitor.pipe = ends[1];
}

void interrupt_guard_folder(const char *folder)
{
    if (janitor.pid > 0 && write(janitor.pipe, folder, strlen(folder) + 1) < 0)
        say("warning: if hpcprof is killed, %s will be left behind: %m", folder);
}

static void clean_up(void)
{
    staging_discard();
    close(janitor.pipe);
    if (janitor.pid > 0)
        waitpid(janitor.pid, NULL, 0);
}

/* A thread, because removing a tree is not safe in a signal handler. */
static void *await_signal(void *unused)
{
    int number;
    if (sigwait(&fatal_signals, &number) == 0) {
        progress_end();
        staging_abandon();
        pthread_sigmask(SIG_UNBLOCK, &fatal_signals, NULL);
        raise(number);
    }
    return unused;
}

void interrupt_guard_staging(void)
{
    static const int numbers[] = {NEW_FILE_SIGNALS};
    new_file_guard(); /* for the structure cache */
    sigemptyset(&fatal_signals);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) /* nohup */
            sigaddset(&fatal_signals, numbers[i]);
    }
    signal(SIGPIPE, SIG_IGN); /* it becomes a failed write */
    atexit(clean_up);

    pthread_t thread;
    pthread_sigmask(SIG_BLOCK, &fatal_signals, NULL);
    hire_janitor();
    if (pthread_create(&thread, NULL, await_signal, NULL) == 0)
        pthread_detach(thread);
    else
        pthread_sigmask(SIG_UNBLOCK, &fatal_signals, NULL);
}
