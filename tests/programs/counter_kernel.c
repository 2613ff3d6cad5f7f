/* SPDX-License-Identifier: BSD-3-Clause */
/* Two callers of `read`, with one stack pointer, send the kernel down different paths, between
 * short sleeps. It fails if any call is cut short. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "work.h"

static char buffer[1 << 20];

APART static long get_noise(int fd)
{
    long size = read(fd, buffer, sizeof buffer / 16);
    STAY();
    return size * 16;
}

APART static long get_zeros(int fd)
{
    long size = read(fd, buffer, sizeof buffer);
    STAY();
    return size;
}

int main(int argc, char **argv)
{
    double seconds = argc > 1 ? strtod(argv[1], NULL) : 1;
    int noise = open("/dev/urandom", O_RDONLY), zeros = open("/dev/zero", O_RDONLY);
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < seconds) {
        if (get_noise(noise) != sizeof buffer || nanosleep(&(struct timespec){0, 1000}, NULL))
            return 1;
        for (int i = 0; i < 8; i++)
            if (get_zeros(zeros) != sizeof buffer)
                return 1;
    }
    return 0;
}
