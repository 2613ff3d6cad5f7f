/* SPDX-License-Identifier: BSD-3-Clause */
/* Runs a command beside a fast cycles event on CPU 0. QEMU raises the overflows of its other
 * counters only when that of the first is due, which would otherwise be at the kernel's tick. */
#include <err.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = PERF_TYPE_HARDWARE,
                                   .config = PERF_COUNT_HW_CPU_CYCLES,
                                   .sample_period = 50021,
                                   .pinned = 1};
    if (argc < 2 || syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0) < 0)
        err(125, "cannot start the pacer");
    execvp(argv[1], argv + 1);
    err(125, "%s", argv[1]);
}
