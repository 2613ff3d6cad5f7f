/* SPDX-License-Identifier: BSD-3-Clause */
/* stacks.c - stacks that are small, deep, switched or abandoned. */
#include "rough.h"

#include <alloca.h>
#include <setjmp.h>
#include <sys/auxv.h>
#include <sys/time.h>
#include <ucontext.h>

static ucontext_t scheduler, fibers[2];
static sigjmp_buf landing;

/* Works with less room left below it than the kernel's frame for a signal takes. */
static void work_near(char *limit)
{
    char *used = alloca((char *)__builtin_frame_address(0) - limit - 600);
    __asm__ volatile("" : : "r"(used) : "memory");
    burn(100);
}

static void *cramped_thread(void *none)
{
    pthread_attr_t attributes;
    void *limit;
    size_t bytes;
    CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
    CHECK(pthread_attr_getstack(&attributes, &limit, &bytes) == 0);
    work_near(limit);
    return none;
}

void small_thread_stacks(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
    CHECK(pthread_create(&thread, &attributes, cramped_thread, NULL) == 0);
    join_thread(thread);

    void *own = allocate_stack(PTHREAD_STACK_MIN);
    CHECK(pthread_attr_setstack(&attributes, own, PTHREAD_STACK_MIN) == 0);
    CHECK(pthread_create(&thread, &attributes, cramped_thread, NULL) == 0);
    join_thread(thread);
    CHECK(munmap(own, PTHREAD_STACK_MIN) == 0);
}

/* Room for one signal and a modest handler. */
static stack_t use_small_signal_stack(void)
{
    size_t bytes = getauxval(AT_MINSIGSTKSZ) + 2048;
    stack_t ours = {.ss_sp = allocate_stack(bytes), .ss_size = bytes}, before;
    CHECK(sigaltstack(&ours, &before) == 0);
    printf("flags of the signal stack before: %d\n", before.ss_flags);
    return ours;
}

static void slow_handler(int number)
{
    (void)number;
    burn(100);
}

void small_signal_stack(void)
{
    stack_t ours = use_small_signal_stack(), seen;
    handle_signal(SIGUSR1, slow_handler, SA_ONSTACK);
    burn(60);
    raise(SIGUSR1);
    CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_sp == ours.ss_sp && seen.ss_flags == 0);
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
    CHECK(munmap(ours.ss_sp, ours.ss_size) == 0);
    burn(60);
}

static void roomy_handler(int number)
{
    char buffer[1 << 20];
    memset(buffer, number, sizeof buffer);
    __asm__ volatile("" : : "r"(buffer) : "memory");
    burn(150);
}

/* The program has no signal stack, so it can count on the room of its ordinary one. */
void onstack_without_a_stack(void)
{
    handle_signal(SIGUSR1, roomy_handler, SA_ONSTACK);
    raise(SIGUSR1);
}

static void jump_out(int number)
{
    siglongjmp(landing, number);
}

static void descend(int depth, int milliseconds);

__attribute__((noinline)) static void descend_again(int depth, int milliseconds)
{
    descend(depth - 1, milliseconds);
}

__attribute__((noinline)) static void descend(int depth, int milliseconds)
{
    if (depth > 0)
        descend_again(depth - 1, milliseconds);
    else
        burn(milliseconds);
}

void survives_overflow(void)
{
    use_small_signal_stack();
    handle_signal(SIGSEGV, jump_out, SA_ONSTACK);
    set_limit(RLIMIT_STACK, 1 << 18);
    if (sigsetjmp(landing, 1) == 0)
        descend(INT32_MAX, 0);
    puts("overflowed");
    burn(150);
}

void deep_stack(void)
{
    descend(10000, 200);
}

__attribute__((noinline)) static void recurse(int depth)
{
    if (depth > 0)
        recurse(depth - 1);
    else
        burn(200);
}

void deep_recursion(void)
{
    recurse(10000);
}

/* A fixed amount of work, which ends only if samples leave the program time for it. */
__attribute__((noinline)) static void work_deep(int depth, int turns)
{
    if (depth > 0)
        work_deep(depth - 1, turns);
    else
        spin(turns);
}

__attribute__((noinline)) static void shallow_part(void)
{
    burn(200);
}

void starved_by_samples(void)
{
    work_deep(10000, 200000000);
    shallow_part();
}

static void light_fiber(void)
{
    for (;;) {
        burn(50);
        swapcontext(&fibers[0], &scheduler);
    }
}

static void heavy_fiber(void)
{
    for (;;) {
        burn(100);
        swapcontext(&fibers[1], &scheduler);
    }
}

static void make_fiber(ucontext_t *fiber, void (*body)(void))
{
    size_t bytes = 8192;
    CHECK(getcontext(fiber) == 0);
    fiber->uc_stack = (stack_t){.ss_sp = allocate_stack(bytes), .ss_size = bytes};
    makecontext(fiber, body, 0);
}

void switch_fibers(void)
{
    make_fiber(&fibers[0], light_fiber);
    make_fiber(&fibers[1], heavy_fiber);
    for (int turn = 0; turn < 4; turn++)
        CHECK(swapcontext(&scheduler, &fibers[turn % 2]) == 0);
    for (int i = 0; i < COUNT(fibers); i++)
        CHECK(munmap(fibers[i].uc_stack.ss_sp, fibers[i].uc_stack.ss_size) == 0);
    burn(50);
}

__attribute__((noinline)) static void dive_and_jump(int depth)
{
    if (depth > 0)
        dive_and_jump(depth - 1);
    spin(2000);
    if (depth == 0)
        siglongjmp(landing, 1);
}

void long_jumps(void)
{
    static int turn;
    sigsetjmp(landing, 0);
    if (++turn < 100000)
        dive_and_jump(turn % 16);
    printf("%d turns\n", turn);
    burn(100);
}

/* The alarm may arrive during a sample, and its handler never returns there. */
void jumps_from_handler(void)
{
    static int turn;
    handle_signal(SIGALRM, jump_out, 0);
    sigsetjmp(landing, 1);
    if (++turn < 400) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 200 + turn}, NULL);
        descend(200, 10000);
    }
    burn(100);
}
