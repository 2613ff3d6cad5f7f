/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/launcher/machine.h"

#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "hpcrun/runtime/proc.h"
#include "hpcrun/runtime/sys.h"
#include "lib/base/alloc.h"

/* In a virtual machine, raising and delivering a sample can take 40 microseconds. */
#define MAX_USEFUL_RATE_HZ 10000

#define LOADAVG_RUNNABLE 3 /* the word "runnable/all" */

/* The first release with CONFIG_POSIX_CPU_TIMERS_TASK_WORK always on. */
#ifdef __aarch64__
#define TASK_WORK_RELEASE "5.16"
#else
#define TASK_WORK_RELEASE "5.10"
#endif

static const char *root(void)
{
    return getenv(MACHINE_ROOT_VARIABLE) ?: "";
}

static long read_number(const char *folder, const char *name, long fallback)
{
    char text[32], *path = alloc_format("%s%s", folder, name);
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return fallback;
    long value = fgets(text, sizeof text, file) ? strtol(text, NULL, 10) : fallback;
    fclose(file);
    return value;
}

static long read_setting(const char *path, long fallback)
{
    return read_number(root(), path, fallback);
}

/* A PMU of cores lists its `cpus`; one that is outside the cores has a `cpumask` instead. */
const struct core_kinds *machine_core_kinds(void)
{
    static struct core_kinds kinds;
    static bool is_known;
    if (is_known)
        return &kinds;
    is_known = true;
    glob_t found = {0};
    char *pattern = alloc_format("%s/sys/bus/event_source/devices/*/cpus", root());
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc && kinds.count < MAX_CORE_KINDS; i++) {
        *strrchr(found.gl_pathv[i], '/') = '\0';
        long type = read_number(found.gl_pathv[i], "/type", -1);
        if (type >= 0)
            kinds.types[kinds.count++] = (uint32_t)type;
    }
    globfree(&found);
    free(pattern);
    return &kinds;
}

#define PMUS "/sys/bus/event_source/devices/"

bool machine_load_event(struct event *out)
{
    enum {
        LOAD_LATENCY_EVENT = 0x1cd, /* since Sandy Bridge */
        LEAST_CYCLES = 3,
        FILTER_BY_MODE = 1, /* IBS cannot leave out the kernel, so Linux does it if asked */
    };
    *out = (struct event){.source = SOURCE_COUNTER, .unit = UNIT_EVENTS, .is_implied = true};
    struct term term = {.weight = 1};
    long ibs = read_setting(PMUS "ibs_op/type", -1);
    if (ibs >= 0) {
        strcpy(out->name, "ibs-op");
        term.type = (uint32_t)ibs;
        term.config2 = FILTER_BY_MODE;
    } else if (read_setting(PMUS "cpu/events/mem-loads", -1) >= 0) {
        strcpy(out->name, "mem-loads");
        out->precise_ip = 2;
        term.type = PERF_TYPE_RAW;
        term.config = LOAD_LATENCY_EVENT;
        term.config1 = LEAST_CYCLES;
    }
    return *out->name && event_add_term(out, term);
}

uint32_t machine_spe_type(void)
{
    return (uint32_t)read_setting(PMUS "arm_spe_0/type", 0);
}

const char *machine_why_forbidden(int error, bool in_kernel)
{
    static char text[256];
    if (error != EACCES && error != EPERM && error != ENOSYS)
        return NULL;
    long paranoia = read_setting("/proc/sys/kernel/perf_event_paranoid", 2);
    int most = in_kernel ? 1 : 2;
    if (error == ENOSYS || paranoia <= most)
        return "perf_event_open is forbidden here, as by a container's system call filter; have it "
               "allowed (for Docker, with --cap-add PERFMON)";
    snprintf(text, sizeof text,
             "kernel.perf_event_paranoid is %ld, which forbids %s; have root run `sysctl "
             "kernel.perf_event_paranoid=%d`",
             paranoia, in_kernel ? "counting in the kernel" : "perf events", most);
    return text;
}

static int try_cycles(void)
{
    int fd = event_open(&(struct perf_event_attr){.size = sizeof(struct perf_event_attr),
                                                  .type = PERF_TYPE_HARDWARE,
                                                  .config = PERF_COUNT_HW_CPU_CYCLES,
                                                  .disabled = 1,
                                                  .exclude_kernel = 1,
                                                  .exclude_hv = 1});
    return fd < 0 ? -fd : close(fd);
}

const char *machine_why_no_counters(void)
{
    int error = try_cycles();
    if (!error)
        return NULL;
    return machine_why_forbidden(error, false)
               ?: "this machine has no PMU (hardware counters), as in many virtual machines; run "
                  "on one that has";
}

uint64_t machine_max_sample_rate(void)
{
    /* The kernel applies its limit tick by tick, so leave a margin. */
    long rate = read_setting("/proc/sys/kernel/perf_event_max_sample_rate", 100000) * 2 / 3;
    return rate < 1 ? 1 : rate > MAX_USEFUL_RATE_HZ ? MAX_USEFUL_RATE_HZ : (uint64_t)rate;
}

static bool is_crowded(void)
{
    char load[128];
    proc_read("/proc/loadavg", load, sizeof load);
    cpu_set_t cpus = {0};
    sched_getaffinity(0, sizeof cpus, &cpus);
    return proc_word(load, LOADAVG_RUNNABLE) > CPU_COUNT(&cpus);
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
    settings->is_crowded = is_crowded();
}
