/* SPDX-License-Identifier: BSD-3-Clause */
/* Alternates computing with reads that take system time. Prints the share of the reads in percent,
 * then the process's CPU time by getrusage. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "work.h"

static char buffer[1 << 20];

APART static long fill(int fd)
{
    long size = read(fd, buffer, sizeof buffer);
    STAY();
    return size;
}

APART static void compute(void)
{
    burn(0.003);
}

int main(void)
{
    int fd = open("/dev/urandom", O_RDONLY);
    double reading = 0, now;
    do {
        compute();
        double before = seconds_on(CLOCK_THREAD_CPUTIME_ID);
        if (fill(fd) != sizeof buffer)
            return 1;
        now = seconds_on(CLOCK_THREAD_CPUTIME_ID);
        reading += now - before;
    } while (now < 2.5);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%f %f\n", 100 * reading / now,
           (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
               (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6);
    return 0;
}
