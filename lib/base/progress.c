/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/base/progress.h"

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/error.h"
#include "lib/base/text.h"

#define PAUSE_US 250000
#define PAUSES_A_SECOND (1000000 / PAUSE_US)

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static char *step;
static bool is_shown;
static _Atomic size_t expected, done;

static void erase(void)
{
    if (is_shown)
        fputs("\r\033[K", stderr);
    is_shown = false;
}

/* A job in the background must leave the prompt alone. */
static bool has_terminal(void)
{
    pid_t owner = tcgetpgrp(STDERR_FILENO);
    return owner < 0 || owner == getpgrp();
}

static void draw(unsigned seconds)
{
    char line[200], share[16] = "";
    size_t total = expected, part = done;
    if (total)
        snprintf(share, sizeof share, " %zu%%", part < total ? 100 * part / total : 100);
    snprintf(line, sizeof line, "%s: [%u s]%s %s", program_invocation_short_name, seconds, share,
             step);
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    size_t length = strnlen(line, (size.ws_col ?: 80) - 1); /* a line that wraps cannot be erased */
    while ((line[length] & 0xc0) == 0x80)
        length--;
    fprintf(stderr, "\r%.*s\033[K", (int)length, line);
    is_shown = true;
}

static void *keep_drawing(void *unused)
{
    for (unsigned pauses = 1; usleep(PAUSE_US) == 0 || errno == EINTR; pauses++) {
        pthread_mutex_lock(&lock);
        if (step && pauses >= PAUSES_A_SECOND && has_terminal())
            draw(pauses / PAUSES_A_SECOND);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

static void make_way(bool is_before)
{
    if (is_before) {
        pthread_mutex_lock(&lock);
        erase();
    } else {
        pthread_mutex_unlock(&lock);
    }
}

static void start_drawing(void)
{
    if (!isatty(STDERR_FILENO) || strcmp(getenv("TERM") ?: "dumb", "dumb") == 0)
        return;
    say_around = make_way;
    pthread_t thread;
    if (pthread_create(&thread, NULL, keep_drawing, NULL) == 0)
        pthread_detach(thread);
}

void progress_step(const char *what, size_t total)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_drawing);
    pthread_mutex_lock(&lock);
    free(step);
    step = text_printable(what);
    expected = total;
    done = 0;
    pthread_mutex_unlock(&lock);
}

void progress_expect(size_t units)
{
    expected += units;
}

void progress_advance(size_t units)
{
    done += units;
}

void progress_end(void)
{
    pthread_mutex_lock(&lock);
    erase();
    free(step);
    step = NULL;
    pthread_mutex_unlock(&lock);
}

void progress_yield(FILE *results)
{
    struct stat status;
    if (fstat(fileno(results), &status) < 0 || !S_ISREG(status.st_mode))
        progress_end();
}
