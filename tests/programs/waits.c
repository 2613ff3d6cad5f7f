/* SPDX-License-Identifier: BSD-3-Clause */
/* Waits of known lengths. The argument names the case. Each prints how long its waits really took,
 * as a busy machine stretches them, and fails if one was cut short. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

static void require(int holds)
{
    if (!holds)
        abort();
}

/* Returns microseconds. */
APART static double nap(double seconds)
{
    double start = seconds_on(CLOCK_MONOTONIC);
    struct timespec time = {(time_t)seconds, (long)(seconds * 1e9) % 1000000000};
    require(nanosleep(&time, NULL) == 0);
    return 1e6 * (seconds_on(CLOCK_MONOTONIC) - start);
}

APART static void sleeper(void)
{
    printf("%.0f\n", nap(0.5));
}

APART static void worker(void)
{
    burn(0.2);
}

/* Only the frame pointer leads out of a frame whose size varies. */
APART static void poller(void)
{
    static volatile int count = 3;
    struct pollfd none[count];
    require(poll(none, 0, 100) == 0);
}

static int phases(void)
{
    worker();
    sleeper();
    poller();
    return 0;
}

APART static double brief(void)
{
    return nap(0.0002) + 1;
}

APART static double lengthy(void)
{
    return nap(0.002) + 1;
}

/* Both are shorter than a period of 5 ms. */
static int short_waits(void)
{
    double briefs = 0, lengthies = 0;
    for (int i = 0; i < 500; i++) {
        for (int j = 0; j < 4; j++)
            briefs += brief();
        lengthies += lengthy();
    }
    printf("%.0f %.0f\n", briefs, lengthies);
    return 0;
}

APART static void *idler(void *unused)
{
    pause();
    return unused;
}

static int helpers(void)
{
    pthread_t thread;
    for (int i = 0; i < 3; i++)
        pthread_create(&thread, NULL, idler, NULL);
    worker();
    return 0;
}

static void *outlive(void *unused)
{
    sleeper();
    return unused;
}

/* Standard output is flushed by the exit that the last thread makes. */
static int last_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, outlive, NULL);
    pthread_exit(NULL);
}

static int raw_exit(void)
{
    return (int)syscall(SYS_exit, 5);
}

static int child(void)
{
    if (fork() == 0) {
        sleeper();
        exit(0);
    }
    int status;
    return wait(&status) < 0 || status;
}

/* The kernel refuses CLONE_VM here exactly if there is a second thread, whatever our privileges. */
static int alone(void)
{
    if (unshare(CLONE_VM) < 0)
        return errno == EINVAL ? 1 : 77;
    sleeper();
    return 0;
}

static int lowest_descriptor(void)
{
    int expected = dup(0);
    for (double end = seconds_on(CLOCK_MONOTONIC) + 0.3; seconds_on(CLOCK_MONOTONIC) < end;) {
        close(expected);
        nap(1e-5);
        require(open("/dev/null", O_RDONLY) == expected);
    }
    return 0;
}

static int count_threads(void)
{
    int count = -2;
    DIR *tasks = opendir("/proc/self/task");
    while (tasks && readdir(tasks))
        count++;
    printf("%d\n", count);
    return !tasks || closedir(tasks);
}

static int hang(void)
{
    idler(NULL);
    return 1;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } cases[] = {
        {"phases", phases},
        {"short", short_waits},
        {"helpers", helpers},
        {"last", last_thread},
        {"child", child},
        {"alone", alone},
        {"descriptor", lowest_descriptor},
        {"threads", count_threads},
        {"hang", hang},
        {"raw", raw_exit},
    };
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            return cases[i].run();
    return 2;
}
