/* SPDX-License-Identifier: BSD-3-Clause */
/* signals.c - programs that own their signals, or that a stray one would disturb. */
#include "rough.h"

#include <fenv.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/signalfd.h>
#include <sys/time.h>

static volatile sig_atomic_t received;
static char *guarded_page;

static void count_signal(int number)
{
    (void)number;
    received++;
}

static sigset_t block_everything(void)
{
    sigset_t all;
    sigfillset(&all);
    CHECK(sigprocmask(SIG_SETMASK, &all, NULL) == 0);
    return all;
}

static void print_mask(void)
{
    sigset_t mask;
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0);
    for (int number = 1; number < NSIG; number++)
        putchar(sigismember(&mask, number) ? 'x' : '.');
    putchar('\n');
}

static void *masked_thread(void *none)
{
    print_mask();
    burn(80);
    return none;
}

void block_all(void)
{
    sigset_t all = block_everything();
    print_mask();
    burn(80);
    join_thread(start_thread(masked_thread));
    CHECK(pthread_sigmask(SIG_UNBLOCK, &all, NULL) == 0);
    print_mask();

    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setsigmask_np(&attributes, &all) == 0);
    CHECK(pthread_create(&thread, &attributes, masked_thread, NULL) == 0);
    join_thread(thread);
}

__attribute__((noinline)) static void afterwards(void)
{
    burn(100);
}

/* No hook sees this. The time can't be placed, but must not land on the code that follows. */
void block_by_system_call(void)
{
    uint64_t all = UINT64_MAX;
    CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all) == 0);
    burn(200);
    CHECK(syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &all, NULL, sizeof all) == 0);
    afterwards();
}

void reset_all(void)
{
    for (int number = 1; number < NSIG; number++)
        printf("%d", signal(number, SIG_IGN) == SIG_DFL);
    burn(70);
    for (int number = 1; number < NSIG; number++)
        printf("%d", sysv_signal(number, SIG_DFL) == SIG_IGN);
    burn(70);
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    burn(70);
}

void handle_all(void)
{
    int raised = 0;
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){.sa_handler = count_signal}, NULL);
    burn(100);
    for (int number = 1; number <= SIGSYS; number++)
        if (number != SIGKILL && number != SIGSTOP)
            raised += raise(number) == 0;
    burn(100);
    printf("raised %d, received %d\n", raised, received);
}

/* A signal that the program has blocked waits for it, even the one that samples use. */
void blocked_signal_waits(void)
{
    handle_signal(SIGURG, count_signal, 0);
    sigset_t all = block_everything();
    CHECK(kill(getpid(), SIGURG) == 0);
    burn(150);
    printf("received %d while blocked\n", received);
    CHECK(sigprocmask(SIG_UNBLOCK, &all, NULL) == 0);
    printf("received %d\n", received);
}

/* The timer follows this clock, which counts whole ticks, and on a busy core is far from exact. */
static double ticked_ms(void)
{
    struct timespec now;
    CHECK(clock_gettime((clockid_t)(~0u << 3), &now) == 0); /* this process's CPUCLOCK_PROF */
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

void own_sigprof(void)
{
    handle_signal(SIGPROF, count_signal, SA_RESTART);
    struct timeval period = {.tv_usec = 10000};
    CHECK(setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL) == 0);
    double start_ms = ticked_ms();
    burn(200);
    double due = (ticked_ms() - start_ms) / 10;
    CHECK(received >= (int)(0.5 * due) && received <= 1.25 * due + 1);
}

static void lift_guard(int number, siginfo_t *info, void *context)
{
    (void)context;
    CHECK(info->si_addr == guarded_page && mprotect(guarded_page, 1, PROT_WRITE) == 0);
    count_signal(number);
}

/* As garbage collectors do. */
void own_sigsegv(void)
{
    guarded_page = allocate_stack(1);
    struct sigaction action = {.sa_sigaction = lift_guard, .sa_flags = SA_SIGINFO};
    CHECK(sigaction(SIGSEGV, &action, NULL) == 0);
    for (int turn = 0; turn < 5000; turn++) {
        CHECK(mprotect(guarded_page, 1, PROT_NONE) == 0);
        *(volatile char *)guarded_page = 1;
    }
    printf("%d faults\n", received);
    burn(100);
}

static void slow_handler(int number)
{
    (void)number;
    burn(150);
}

void handler_blocks_all(void)
{
    struct sigaction action = {.sa_handler = slow_handler}, seen;
    sigfillset(&action.sa_mask);
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && sigaction(SIGUSR1, NULL, &seen) == 0);
    CHECK(sigismember(&seen.sa_mask, SIGURG) && sigismember(&seen.sa_mask, SIGPROF));
    raise(SIGUSR1);
}

/* A server that takes its signals when it chooses to. */
void waits_for_any_signal(void)
{
    sigset_t all = block_everything(), pending = {0};
    int fd = signalfd(-1, &all, SFD_NONBLOCK);
    for (int turn = 0; turn < 150; turn++) {
        struct signalfd_siginfo info;
        burn(1);
        CHECK(sigpending(&pending) == 0 && sigisemptyset(&pending));
        CHECK(read(fd, &info, sizeof info) < 0 && errno == EAGAIN);
        CHECK(sigtimedwait(&all, NULL, &(struct timespec){.tv_nsec = 1000}) < 0 && errno == EAGAIN);
    }
    int number;
    CHECK(raise(SIGTERM) == 0 && sigwait(&all, &number) == 0);
    printf("took %d\n", number);
}

static void *busy_neighbour(void *none)
{
    burn(150);
    return none;
}

void sleeps_run_out(void)
{
    static char buffer[1 << 20];
    int epoll = epoll_create1(0), zero = open("/dev/zero", O_RDONLY);
    struct timespec brief = {.tv_nsec = 20000}, now;
    struct epoll_event event;
    sigset_t none;
    sem_t never;
    sigemptyset(&none);
    sem_init(&never, 0, 0);
    pthread_t neighbour = start_thread(busy_neighbour);
    for (int turn = 0; turn < 600; turn++) {
        spin(50000);
        CHECK(nanosleep(&brief, NULL) == 0 && usleep(10) == 0);
        CHECK(select(0, NULL, NULL, NULL, &(struct timeval){.tv_usec = 20}) == 0);
        CHECK(ppoll(NULL, 0, &brief, &none) == 0);
        CHECK(poll(NULL, 0, turn % 8 == 0) == 0);
        CHECK(epoll_wait(epoll, &event, 1, turn % 8 == 4) == 0);
        clock_gettime(CLOCK_REALTIME, &now);
        CHECK(sem_timedwait(&never, &now) < 0 && errno == ETIMEDOUT);
        CHECK(read(zero, buffer, sizeof buffer) == sizeof buffer); /* a signal cuts this short */
    }
    join_thread(neighbour);
}

void errno_untouched(void)
{
    for (int turn = 1; turn <= 200; turn++) {
        errno = turn;
        burn(1);
        CHECK(errno == turn);
    }
}

/* Any inexact operation outside a signal's fresh state now traps, as under gfortran -ffpe-trap. */
void floating_point_untouched(void)
{
    CHECK(fesetround(FE_UPWARD) == 0);
#ifdef __x86_64__ /* few AArch64 CPUs can trap, and there the flags tell */
    CHECK(feenableexcept(FE_ALL_EXCEPT) != -1);
#endif
    burn(60);
    join_thread(start_thread(busy_neighbour));
    CHECK(fegetround() == FE_UPWARD && fetestexcept(FE_ALL_EXCEPT) == 0);

    volatile double third = 1;
    fedisableexcept(FE_ALL_EXCEPT);
    third /= 3;
    double sum = 0;
    long double extended = 0;
    for (int term = 1; term < 20000000; term++) {
        sum += third / term;
        extended += third;
    }
    printf("%a %La\n", sum, extended);
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_ALL_EXCEPT); /* for whatever runs at the exit */
}
