/* SPDX-License-Identifier: BSD-3-Clause */
/* OpenMP threads that wait for a planted cause. It prints the true seconds of idleness and of
 * waiting for locks, by its own clock.
 *
 *     omp_waits CASE [STEPS [SECONDS_A_STEP [SECONDS_TO_SET_UP]]] */
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "work.h"

#define MAX_THREADS 64

static struct {
    _Alignas(64) double working, locked_out;
} truth[MAX_THREADS];

static double step;
static omp_lock_t lock;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static double now(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

__attribute__((always_inline)) static inline void work(double seconds)
{
    double start = now();
    burn(seconds);
    truth[omp_get_thread_num()].working += now() - start;
}

static APART void even_work(void)
{
    work(step / 4);
}

static APART void cause(void)
{
    work(step);
}

static APART void set_up(double seconds)
{
    burn(seconds);
}

static APART void nap(void)
{
    double start = now();
    usleep((useconds_t)(step * 1e6));
    truth[omp_get_thread_num()].working += now() - start;
}

static APART void balanced(void)
{
#pragma omp parallel
    cause();
    STAY();
}

static APART void serial(void)
{
    cause();
#pragma omp parallel
    STAY();
    STAY();
}

static APART void asleep(void)
{
    nap();
#pragma omp parallel
    STAY();
    STAY();
}

static APART void uneven(void)
{
#pragma omp parallel for /* uneven's loop */
    for (int i = 0; i < omp_get_max_threads(); i++)
        if (i == 0)
            cause();
    STAY();
}

/* The late thread is another each time. */
static APART void barrier(void)
{
    static int turn;
    turn++;
#pragma omp parallel
    {
        if (omp_get_thread_num() == turn % omp_get_num_threads())
            cause();
#pragma omp barrier
        STAY();
    }
    STAY();
}

static APART void task(void)
{
#pragma omp parallel
#pragma omp single nowait
#pragma omp task
    cause();
    STAY();
}

static void note_entry(double start)
{
    truth[omp_get_thread_num()].locked_out += now() - start;
}

static APART void hold_critical(void)
{
    double start = now();
#pragma omp critical /* the section */
    {
        note_entry(start);
        cause();
    }
}

static APART void hold_lock(void)
{
    double start = now();
    omp_set_lock(&lock);
    note_entry(start);
    cause();
    omp_unset_lock(&lock);
}

static APART void hold_mutex(void)
{
    double start = now();
    pthread_mutex_lock(&mutex);
    note_entry(start);
    nap();
    pthread_mutex_unlock(&mutex);
}

static void (*holder)(void);

static APART void contend(void)
{
#pragma omp parallel
    for (int i = 0; i < 4; i++) {
        holder();
        even_work();
    }
    STAY();
}

static const struct {
    const char *name;
    void (*step)(void), (*holder)(void);
} cases[] = {
    {"balanced", balanced, NULL},   {"serial", serial, NULL},
    {"asleep", asleep, NULL},       {"uneven", uneven, NULL},
    {"barrier", barrier, NULL},     {"task", task, NULL},
    {"lock", contend, hold_lock},   {"critical", contend, hold_critical},
    {"mutex", contend, hold_mutex},
};

int main(int argc, char **argv)
{
    size_t chosen = 0;
    while (argc > 1 && strcmp(cases[chosen].name, argv[1]) != 0)
        if (++chosen == sizeof cases / sizeof *cases)
            return 2;
    long steps = argc > 2 ? strtol(argv[2], NULL, 10) : 10;
    step = argc > 3 ? strtod(argv[3], NULL) : 0.04;
    holder = cases[chosen].holder;
    if (argc > 4)
        set_up(strtod(argv[4], NULL));
    omp_init_lock(&lock);
#pragma omp parallel
    STAY();

    double start = now();
    for (long i = 0; i < steps; i++)
        cases[chosen].step();
    double idle = omp_get_max_threads() * (now() - start), locked_out = 0;
    for (int i = 0; i < MAX_THREADS; i++) {
        idle -= truth[i].working + truth[i].locked_out;
        locked_out += truth[i].locked_out;
    }
    printf("%f %f\n", idle, locked_out);
    return 0;
}
