/* SPDX-License-Identifier: BSD-3-Clause */
/* sys.h - system calls made directly, and the few things built straight on them. Signal-safe.
 * The C library's wrappers would set errno, act on a pending cancellation, and pass through other
 * preloaded tools. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>

#include "hpcrun/arch/arch.h"

#define NS_PER_US 1000ull
#define NS_PER_MS 1000000ull
#define NS_PER_S 1000000000ull

/* sys(SYS_name, arguments...) gives the result, or -errno. */
#define sys(...) SYS_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYS_PADDED(number, a, b, c, d, e, f, ...)                                                  \
    arch_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

static inline int sys_open(const char *path, int flags)
{
    return (int)sys(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0666);
}

static inline uint64_t timespec_ns(struct timespec time)
{
    return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}

static inline uint64_t timeval_ns(struct timeval time)
{
    return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_usec * NS_PER_US;
}

/* 0 if the clock cannot be read. */
static inline uint64_t sys_clock_ns(clockid_t clock)
{
    struct timespec time = {0};
    sys(SYS_clock_gettime, clock, &time);
    return timespec_ns(time);
}

/* The one call that goes through the C library, to reach the vDSO. It cannot fail. */
static inline uint64_t monotonic_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return timespec_ns(time);
}

static inline void sys_sleep_ns(uint64_t ns)
{
    struct timespec time = {(time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)};
    sys(SYS_nanosleep, &time);
}

/* The kernel's three CPU clocks of a thread. The first two advance by whole ticks. */
enum cpu_clock {
    CPU_CLOCK_TICKS,
    CPU_CLOCK_USER_TICKS,
    CPU_CLOCK_EXACT,
};

/* `tid` 0 is the caller. This is the kernel's MAKE_THREAD_CPUCLOCK. */
static inline clockid_t thread_clock(uint32_t tid, enum cpu_clock clock)
{
    return (clockid_t)(~tid << 3 | 4 | clock);
}
