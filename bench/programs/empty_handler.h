/* SPDX-License-Identifier: BSD-3-Clause */
/* The least that sampling can cost: the runtime's event and signal, and a handler with no work. */
#pragma once

#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline void do_nothing(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info, (void)context;
}

/* For the calling thread. */
static inline void start_empty_handler(unsigned rate_hz)
{
    struct sigaction action = {.sa_sigaction = do_nothing, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct f_owner_ex owner = {F_OWNER_TID, gettid()};
    struct perf_event_attr event = {
        .size = sizeof event,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = 1000000000 / rate_hz,
        .exclude_kernel = 1,
    };
    int fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
    if (fd < 0 || sigaction(SIGURG, &action, NULL) || fcntl(fd, F_SETOWN_EX, &owner) ||
        fcntl(fd, F_SETSIG, SIGURG) || fcntl(fd, F_SETFL, O_ASYNC))
        err(1, "cannot sample perf's task-clock");
}
