/* SPDX-License-Identifier: BSD-3-Clause */
/* ending.c - jobs that end badly, or run out of something on the way. */
#include "rough.h"

#include <semaphore.h>

static sem_t worked;

static void *sleeping_thread(void *none)
{
    burn(60);
    sem_post(&worked);
    for (;;)
        pause();
    return none;
}

/* What every ending must keep: our own time, and that of a thread which will never run again. */
static void work_first(void)
{
    sem_init(&worked, 0, 0);
    start_thread(sleeping_thread);
    CHECK(sem_wait(&worked) == 0);
    burn(100);
    printf("a whole line\nand one that stays in the buffer unless the program calls exit");
}

/* The signal comes from another process, as a batch system's does. */
void signalled(void)
{
    work_first();
    if (fork() == 0)
        _exit(kill(getppid(), (int)strtol(arguments[2], NULL, 10)));
    for (;;)
        pause();
}

static void *crashing_thread(void *nowhere)
{
    *(volatile int *)nowhere = 1;
    return NULL;
}

void crash_in_thread(void)
{
    work_first();
    join_thread(start_thread(crashing_thread));
}

/* A fault's signal that is merely sent must wait, as the program has blocked it. */
void crash_with_signals_blocked(void)
{
    sigset_t all, pending;
    sigfillset(&all);
    CHECK(sigprocmask(SIG_BLOCK, &all, NULL) == 0 && raise(SIGBUS) == 0);
    CHECK(sigpending(&pending) == 0 && sigismember(&pending, SIGBUS));
    crash_in_thread();
}

void call_into_nowhere(void)
{
    void (*volatile nowhere)(void) = (void (*)(void))16;
    work_first();
    nowhere();
}

__attribute__((noinline)) static void overflow(const volatile char *above)
{
    volatile char frame[4000];
    frame[0] = above[0];
    if (frame[0])
        overflow(frame);
}

void overflow_stack(void)
{
    work_first();
    set_limit(RLIMIT_STACK, 1 << 20);
    overflow("x");
}

void call_abort(void)
{
    work_first();
    abort();
}

static void say_goodbye(int number)
{
    (void)number;
    CHECK(write(STDOUT_FILENO, "goodbye\n", 8) == 8);
}

/* When the handler returns, abort resets it behind any hook's back and raises the signal again. */
void abort_with_handler(void)
{
    handle_signal(SIGABRT, say_goodbye, 0);
    call_abort();
}

/* The handler is reset as it runs, and the instruction then faults again. */
void crash_with_one_shot_handler(void)
{
    handle_signal(SIGSEGV, say_goodbye, SA_RESETHAND);
    crash_in_thread();
}

static void raise_again(int number)
{
    say_goodbye(number);
    signal(number, SIG_DFL);
    raise(number);
}

/* As the runtimes of Fortran and Open MPI do, after printing a backtrace. */
void crash_and_raise_again(void)
{
    handle_signal(SIGSEGV, raise_again, 0);
    crash_in_thread();
}

/* The C library aborts by itself here, with malloc's lock held. */
void corrupt_heap(void)
{
    work_first();
    char *volatile block = malloc(5000), *volatile fence = malloc(5000);
    free(block);
    free(block);
    free(fence);
}

void broken_pipe(void)
{
    int ends[2];
    work_first();
    CHECK(pipe(ends) == 0 && close(ends[0]) == 0);
    CHECK(write(ends[1], "x", 1) == 1);
}

static void *exiting_thread(void *none)
{
    (void)none;
    const char *how = arguments[2];
    if (strcmp(how, "_exit") == 0)
        _exit(11);
    if (strcmp(how, "_Exit") == 0)
        _Exit(12);
    if (strcmp(how, "quick_exit") == 0)
        quick_exit(13);
    exit(14);
}

void leave_by(void)
{
    work_first();
    join_thread(start_thread(exiting_thread));
}

static void *racing_thread(void *none)
{
    (void)none;
    _exit(15);
}

/* The first to finish must not end the process while another is still writing. */
void race_to_exit(void)
{
    work_first();
    for (int i = 0; i < 3; i++)
        start_thread(racing_thread);
    racing_thread(NULL);
}

/* Sleeps for most of the time, to spare the machine. */
__attribute__((noinline)) static void work_slowly(int tenths_of_a_second)
{
    for (int i = 0; i < tenths_of_a_second; i++) {
        burn(15);
        usleep(85000);
    }
}

__attribute__((noinline)) static void last_second(void)
{
    work_slowly(12);
}

void work_then_wait(void)
{
    work_first();
    work_slowly(5);
    last_second();
    announce_and_sleep();
}

static void branch(unsigned path, int depth);

__attribute__((noinline)) static void left(unsigned path, int depth)
{
    branch(path * 1664525 + 1013904223, depth - 1);
}

__attribute__((noinline)) static void right(unsigned path, int depth)
{
    branch(path * 1103515245 + 12345, depth - 1);
    spin(1);
}

__attribute__((noinline)) static void branch(unsigned path, int depth)
{
    if (depth == 0)
        spin(50000);
    else if (path >> 31)
        left(path, depth);
    else
        right(path, depth);
}

/* Each sample has a new and long path, so the profile grows fast. */
static void grow_profile(int milliseconds)
{
    int64_t end = clock_us(CLOCK_THREAD_CPUTIME_ID) + milliseconds * 1000;
    for (unsigned path = 0; clock_us(CLOCK_THREAD_CPUTIME_ID) < end; path++)
        branch(path, 4000);
}

static void *growing_thread(void *none)
{
    grow_profile(50);
    return none;
}

/* Lasts through several periodic writes. */
void outgrow_the_disk(void)
{
    for (int turn = 0; turn < 3; turn++) {
        errno = 0;
        grow_profile(60);
        CHECK(errno == 0);
        usleep(600000);
    }
    join_thread(start_thread(growing_thread));
    puts("finished");
}

void spend_all_memory(void)
{
    work_first();
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, allocate_stack(1 << 20), 1 << 20);
    branch(0, 8000); /* the stack grows while it can */
    set_limit(RLIMIT_AS, 0);

    grow_profile(200);
    pthread_t thread;
    CHECK(pthread_create(&thread, &attributes, growing_thread, NULL) == 0);
    join_thread(thread);
}
