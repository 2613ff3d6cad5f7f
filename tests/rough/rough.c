/* SPDX-License-Identifier: BSD-3-Clause */
/* rough.c - the functions of rough.h. They form a library, so that plug-ins can call them too. */
#include "rough.h"

char **arguments;

void check_failed(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: %s is false (errno %d)\n", basename(file), line, condition, errno);
    _exit(CHECK_FAILED);
}

int64_t clock_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000) + now.tv_nsec / 1000;
}

void spin(int turns)
{
    uint64_t value = 1;
    for (int turn = 0; turn < turns; turn++) {
        value = value * 3 + 1;
        __asm__ volatile("" : "+r"(value));
    }
}

/* Reading the CPU clock lets the scheduler switch threads, which ordinary work does not. So this
 * waits on the wall clock, and asks only whether that was enough. */
void burn(int milliseconds)
{
    int64_t end = clock_us(CLOCK_THREAD_CPUTIME_ID) + milliseconds * 1000;
    for (int64_t left; (left = end - clock_us(CLOCK_THREAD_CPUTIME_ID)) > 0;) {
        int64_t until = clock_us(CLOCK_MONOTONIC) + left;
        while (clock_us(CLOCK_MONOTONIC) < until)
            spin(30000);
    }
}

pthread_t start_thread(void *(*body)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, NULL) == 0);
    return thread;
}

void *join_thread(pthread_t thread)
{
    void *result;
    CHECK(pthread_join(thread, &result) == 0);
    return result;
}

void await_child(pid_t child)
{
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == 0);
}

void handle_signal(int number, void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    CHECK(sigaction(number, &action, NULL) == 0);
}

void set_limit(int resource, rlim_t value)
{
    CHECK(setrlimit(resource, &(struct rlimit){value, value}) == 0);
}

void *allocate_stack(size_t bytes)
{
    size_t guard = 1 << 16;
    char *base = mmap(NULL, guard + bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(base != MAP_FAILED && mprotect(base + guard, bytes, PROT_READ | PROT_WRITE) == 0);
    return base + guard;
}

void announce_and_sleep(void)
{
    FILE *file = fopen("asleep", "a");
    CHECK(file && fprintf(file, "%d\n", getpid()) > 0 && fclose(file) == 0);
    for (;;)
        pause();
}
