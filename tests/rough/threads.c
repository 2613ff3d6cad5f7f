/* SPDX-License-Identifier: BSD-3-Clause */
/* threads.c - threads that are short, many, cancelled, or alive when the program ends. */
#include "rough.h"

#include <sched.h>
#include <semaphore.h>
#include <threads.h>

static sem_t worked;
static pthread_barrier_t barrier;

static void *short_thread(void *none)
{
    int64_t end = clock_us(CLOCK_THREAD_CPUTIME_ID) + 100;
    while (clock_us(CLOCK_THREAD_CPUTIME_ID) < end)
        spin(10000);
    return none;
}

void short_threads(void)
{
    for (int i = 0; i < 3000; i++)
        join_thread(start_thread(short_thread));
}

static void *timing_thread(void *none)
{
    while (clock_us(CLOCK_THREAD_CPUTIME_ID) < 60000)
        spin(100000);
    return none;
}

/* When threads share a core, the scheduler switches among these in the call that reads the clock,
 * and one of them may never be running at a tick. */
void read_cpu_clocks(void)
{
    cpu_set_t one_core;
    CPU_ZERO(&one_core);
    CPU_SET(sched_getcpu(), &one_core);
    CHECK(sched_setaffinity(0, sizeof one_core, &one_core) == 0);
    pthread_t threads[4];
    for (int i = 0; i < COUNT(threads); i++)
        threads[i] = start_thread(timing_thread);
    for (int i = 0; i < COUNT(threads); i++)
        join_thread(threads[i]);
}

static void *crowd_thread(void *none)
{
    burn(2);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return none;
}

/* Descriptors for each thread would leave none for the program. */
void more_threads_than_descriptors(void)
{
    pthread_t threads[150];
    pthread_barrier_init(&barrier, NULL, COUNT(threads) + 1);
    for (int i = 0; i < COUNT(threads); i++)
        threads[i] = start_thread(crowd_thread);
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < 100; i++)
        CHECK(dup(0) == 3 + i);
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < COUNT(threads); i++)
        join_thread(threads[i]);
}

static void say(void *text)
{
    puts(text);
}

static void *blocked_thread(void *none)
{
    pthread_cleanup_push(say, "cleaned up");
    burn(80);
    sem_post(&worked);
    pause();
    pthread_cleanup_pop(0);
    return none;
}

/* Its cancellation is pending all along, and any cancellation point in a handler would act on it.
 * It lasts long enough to meet a periodic write of the measurements. */
static void *doomed_thread(void *none)
{
    pthread_cancel(pthread_self());
    burn(30);
    int64_t end = clock_us(CLOCK_MONOTONIC) + 1100000;
    while (clock_us(CLOCK_MONOTONIC) < end)
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 100000000}, NULL);
    burn(70);
    return none;
}

static void *spinning_thread(void *none)
{
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    sem_post(&worked);
    for (;;)
        spin(1000);
    return none;
}

static void cancel_once_ready(void *(*body)(void *), int microseconds)
{
    pthread_t thread = start_thread(body);
    CHECK(sem_wait(&worked) == 0 && usleep(microseconds) == 0);
    CHECK(pthread_cancel(thread) == 0 && join_thread(thread) == PTHREAD_CANCELED);
}

void cancel_deferred(void)
{
    sem_init(&worked, 0, 0);
    cancel_once_ready(blocked_thread, 0);
    CHECK(join_thread(start_thread(doomed_thread)) == NULL);
}

void cancel_asynchronous(void)
{
    sem_init(&worked, 0, 0);
    for (int i = 0; i < 60; i++)
        cancel_once_ready(spinning_thread, 1000 + 37 * i);
    burn(100);
}

static void *lingering_thread(void *none)
{
    burn(60);
    sem_post(&worked);
    for (;;)
        join_thread(start_thread(short_thread));
    return none;
}

void detached_at_exit(void)
{
    sem_init(&worked, 0, 0);
    pthread_detach(start_thread(blocked_thread));
    pthread_detach(start_thread(lingering_thread));
    pthread_detach(start_thread(lingering_thread));
    for (int i = 0; i < 3; i++)
        CHECK(sem_wait(&worked) == 0);
}

static void *last_thread(void *none)
{
    burn(150);
    puts("the last thread returns");
    return none;
}

void main_thread_leaves(void)
{
    burn(60);
    start_thread(last_thread);
    pthread_exit(NULL);
}

static void slow_destructor(void *value)
{
    (void)value;
    burn(100);
}

static void *thread_with_key(void *none)
{
    pthread_key_t key;
    CHECK(pthread_key_create(&key, slow_destructor) == 0 && pthread_setspecific(key, "") == 0);
    burn(60);
    pthread_exit(none);
}

void key_destructor(void)
{
    join_thread(start_thread(thread_with_key));
}

static int c11_thread(void *none)
{
    (void)none;
    burn(150);
    return -7;
}

/* The C library starts these without calling pthread_create by its public name. */
void c11_threads(void)
{
    thrd_t thread;
    int result;
    CHECK(thrd_create(&thread, c11_thread, NULL) == thrd_success);
    CHECK(thrd_join(thread, &result) == thrd_success);
    printf("result %d\n", result);
}
