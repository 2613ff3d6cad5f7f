/* SPDX-License-Identifier: BSD-3-Clause */
/* Prints the CPU nanoseconds of one named interval, or with an argument, of one clock read. */
#include <plumbline.h>
#include <stdio.h>
#include <time.h>

#define COUNT 2000000

static double cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char **argv)
{
    (void)argv;
    static const char *const names[] = {"assemble", "exchange_halos", "solve", "write the output"};
    struct timespec now;
    double start = cpu_ns();
    for (int i = 0; argc > 1 && i < COUNT; i++)
        clock_gettime(CLOCK_MONOTONIC, &now);
    for (int i = 0; argc == 1 && i < COUNT; i++) {
        plumbline_begin(names[i % 4]);
        plumbline_end();
    }
    printf("%.2f\n", (cpu_ns() - start) / COUNT);
    return 0;
}
