/* SPDX-License-Identifier: BSD-3-Clause */
/* Two busy threads: "together" on one CPU, "apart" on two, or "roaming" from one to the other. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <string.h>

#include "work.h"

static const char *mode;
static int cpus[2];

static void bind_to(int which, int other)
{
    cpu_set_t set = {0};
    CPU_SET(cpus[which], &set);
    CPU_SET(cpus[other], &set);
    sched_setaffinity(0, sizeof set, &set);
}

static void *work(void *is_second)
{
    int which = is_second && strcmp(mode, "together") != 0;
    int roams = strcmp(mode, "roaming") == 0;
    for (int i = 0; i < 150; i++, which ^= roams) {
        bind_to(which, which);
        burn(0.004);
    }
    bind_to(which, which ^ roams);
    return NULL;
}

int main(int argc, char **argv)
{
    mode = argv[argc - 1];
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed))
            cpus[1] = cpu;
    for (int cpu = CPU_SETSIZE; cpu--;)
        if (CPU_ISSET(cpu, &allowed))
            cpus[0] = cpu;
    pthread_t second;
    pthread_create(&second, NULL, work, &second);
    work(NULL);
    pthread_join(second, NULL);
    return 0;
}
