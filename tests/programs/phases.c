/* SPDX-License-Identifier: BSD-3-Clause */
/* Uses the API in the way that its argument names. Every phase has a known length. */
#include <plumbline.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

APART static void early(void)
{
    burn(0.2);
}

APART static void late(void)
{
    burn(0.4);
}

APART static void *unwanted(void *unused)
{
    burn(0.2);
    return unused;
}

APART static void *worker(void *unused)
{
    burn(0.2);
    return unused;
}

static void in_a_thread(void *(*function)(void *))
{
    pthread_t thread;
    pthread_create(&thread, NULL, function, NULL);
    pthread_join(thread, NULL);
}

static void nested(void)
{
    plumbline_begin("run");
    plumbline_begin("setup");
    early();
    plumbline_end();
    plumbline_mark("ready");
    uint64_t start = plumbline_now();
    plumbline_begin("solve");
    late();
    in_a_thread(worker);
    plumbline_end();
    plumbline_interval("afterwards", start, plumbline_now());
    plumbline_end();
}

/* For -ds. */
static void stopped(void)
{
    plumbline_begin("around");
    plumbline_begin("unseen");
    plumbline_mark("unseen");
    unwanted(NULL);
    plumbline_end();
    printf("%d", plumbline_stop());
    printf(" %d", plumbline_start());
    printf(" %d", plumbline_start());
    printf(" %d", plumbline_is_active());
    late();
    printf(" %d", plumbline_stop());
    printf(" %d\n", plumbline_is_active());
    plumbline_end();
    in_a_thread(unwanted);
    fflush(stdout);
    if (!fork()) {
        unwanted(NULL);
        _exit(0);
    }
    wait(NULL);
}

static void unbalanced(void)
{
    plumbline_end();
    plumbline_interval("backwards", plumbline_now() + 1000000000, plumbline_now());
    plumbline_begin("whole");
    early();
    plumbline_end();
    plumbline_end();
    plumbline_begin("dying");
    late();
    abort();
}

static void *many(void *unused)
{
    char name[2000];
    for (int i = 0; i < 100000; i++) {
        snprintf(name, sizeof name, "step %d", i % 1000);
        plumbline_begin(name);
        plumbline_begin("inner");
        plumbline_end();
        plumbline_end();
    }
    plumbline_mark(NULL);
    plumbline_mark("<b>\"é\"\033[2J'; --");
    name[sizeof name - 1] = '\0';
    plumbline_mark(memset(name, 'x', sizeof name - 1));
    return unused;
}

int main(int argc, char **argv)
{
    const char *way = argc > 1 ? argv[1] : "nested";
    if (!strcmp(way, "nested"))
        nested();
    if (!strcmp(way, "stopped"))
        stopped();
    if (!strcmp(way, "unbalanced"))
        unbalanced();
    for (int i = 0; !strcmp(way, "many") && i < 2; i++)
        in_a_thread(many);
    return 0;
}
