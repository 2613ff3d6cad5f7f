/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/interrupt.h"

#include <pthread.h>
#include <signal.h>

#include "lib/base/alloc.h"
#include "lib/database/staging.h"

static sigset_t fatal_signals;

/* A thread, because removing a tree is not safe in a signal handler. */
static void *await_signal(void *unused)
{
    int number;
    if (sigwait(&fatal_signals, &number) == 0) {
        staging_abandon();
        pthread_sigmask(SIG_UNBLOCK, &fatal_signals, NULL);
        raise(number);
    }
    return unused;
}

void interrupt_guard_staging(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU};
    sigemptyset(&fatal_signals);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) /* nohup */
            sigaddset(&fatal_signals, numbers[i]);
    }
    /* These become failed writes. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    atexit(staging_discard);

    pthread_t thread;
    pthread_sigmask(SIG_BLOCK, &fatal_signals, NULL);
    if (pthread_create(&thread, NULL, await_signal, NULL) == 0)
        pthread_detach(thread);
    else
        pthread_sigmask(SIG_UNBLOCK, &fatal_signals, NULL);
}
