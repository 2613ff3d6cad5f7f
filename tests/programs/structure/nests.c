/* SPDX-License-Identifier: BSD-3-Clause */
/* Control flow whose loops are known. It is analysed, never run. Tags name the lines. */
#include <stdio.h>
#include <stdlib.h>

#include "nests.h"

#define KEPT __attribute__((noinline, used))

volatile int sink;

KEPT void a(int n) /* @a */
{
    for (int i = 0; i < n; i++) /* @a_loop */
        sink = i;
}

KEPT void around(int rows, int columns) /* @around */
{
    for (int i = 0; i < rows; i++) { /* @rows */
        sink = i;
        fill_row(columns); /* @fill_call */
        sink = -i;
    }
}

/* Each case has a loop that only the table leads to. */
KEPT void dispatch(const unsigned char *codes, int count)
{
    for (int i = 0; i < count; i++) { /* @codes */
        switch (codes[i]) {
        case 0:
            sink += 3;
            break;
        case 1:
            while (sink > 7) /* @case_one */
                sink -= 2;
            break;
        case 2:
            sink ^= i;
            break;
        case 3:
            sink *= 5;
            break;
        case 4:
            while (sink < 90) /* @case_four */
                sink += 11;
            break;
        case 5:
            sink >>= 1;
            break;
        case 6:
            sink |= 64;
            break;
        default:
            sink = 0;
        }
    }
}

/* The second table leads back to no case of the first. */
KEPT void two_tables(int x, int y)
{
#define CASES(op)                                                                                  \
    case 0:                                                                                        \
        sink op 3;                                                                                 \
        break;                                                                                     \
    case 1:                                                                                        \
        sink op sink;                                                                              \
        break;                                                                                     \
    case 2:                                                                                        \
        a(sink op 1);                                                                              \
        break;                                                                                     \
    case 3:                                                                                        \
        sink op x;                                                                                 \
        break;                                                                                     \
    case 4:                                                                                        \
        sink op y;                                                                                 \
        break;                                                                                     \
    case 5:                                                                                        \
        a(x);                                                                                      \
        break;                                                                                     \
    case 6:                                                                                        \
        sink = y;                                                                                  \
        break
    switch (x) {
        CASES(+=);
    }
    sink = 0;
    switch (y) {
        CASES(^=);
    }
    sink = 1;
}

KEPT void threaded(const unsigned char *code)
{
    static const void *const labels[] = {&&add, &&shift, &&flip, &&stop};
    goto *labels[*code++];
add:
    sink += 1;
    goto *labels[*code++];
shift:
    sink <<= 1;
    goto *labels[*code++];
flip:
    sink = ~sink;
    goto *labels[*code++];
stop:
    sink = 0;
}

KEPT void irreducible(int n)
{
    if (n & 1)
        goto second;
first:
    a(sink);
    if (sink == 3)
        return;
second:
    a(n);
    if (sink != 5)
        goto first;
}

KEPT __attribute__((cold)) void complain(int n)
{
    fprintf(stderr, "%d\n", n);
}

KEPT void split(int n)
{
    for (int i = 0; i < n; i++) { /* @split_loop */
        if (sink == 42) {
            complain(i);
            while (sink) /* @cold_loop */
                complain(sink);
        }
        sink = i;
    }
}

KEPT __attribute__((noreturn)) void die(int n)
{
    complain(n);
    exit(1);
}

/* The C library's function of this name does not return. */
KEPT int err(int n)
{
    return sink - n;
}

KEPT void converge(int n)
{
    while (err(n) > 0) /* @converging */
        sink = n;
}

int main(int argc, char **argv)
{
    around(argc, argc);
    if (argc > 9)
        die(argc);
    return puts(argv[0]);
}
