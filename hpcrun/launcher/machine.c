/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/launcher/machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "hpcrun/runtime/sys.h"

/* In a virtual machine, raising and delivering a sample can take 40 microseconds. */
#define MAX_USEFUL_RATE_HZ 10000

/* The first release with CONFIG_POSIX_CPU_TIMERS_TASK_WORK always on. */
#ifdef __aarch64__
#define TASK_WORK_RELEASE "5.16"
#else
#define TASK_WORK_RELEASE "5.10"
#endif

static long read_setting(const char *path, long fallback)
{
    char text[32];
    FILE *file = fopen(path, "re");
    if (!file)
        return fallback;
    long value = fgets(text, sizeof text, file) ? strtol(text, NULL, 10) : fallback;
    fclose(file);
    return value;
}

int machine_perf_paranoia(void)
{
    return (int)read_setting("/proc/sys/kernel/perf_event_paranoid", 2);
}

uint64_t machine_max_sample_rate(void)
{
    /* The kernel applies its limit tick by tick, so leave a margin. */
    long rate = read_setting("/proc/sys/kernel/perf_event_max_sample_rate", 100000) * 2 / 3;
    return rate < 1 ? 1 : rate > MAX_USEFUL_RATE_HZ ? MAX_USEFUL_RATE_HZ : (uint64_t)rate;
}

void machine_describe(struct settings *settings)
{
    struct timespec tick = {.tv_nsec = 4 * NS_PER_MS};
    clock_getres(thread_clock(0, CPU_CLOCK_TICKS), &tick);
    struct utsname system;
    uname(&system);
    settings->tick_ns = (uint32_t)timespec_ns(tick);
    settings->page_size = (uint32_t)sysconf(_SC_PAGESIZE);
    settings->min_period_ns = NS_PER_S / machine_max_sample_rate();
    settings->timers_wait_for_return = strverscmp(system.release, TASK_WORK_RELEASE) >= 0;
}
