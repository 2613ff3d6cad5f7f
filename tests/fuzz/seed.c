/* SPDX-License-Identifier: BSD-3-Clause */
/* seed.c - a small program with threads, nested loops, inlining and a jump table. Its binary, its
 * structure, its measurements and its database are the fuzzers' first inputs. */
#include <pthread.h>
#include <stddef.h>

static inline unsigned mix(unsigned value, unsigned turn)
{
    switch (turn % 6) {
    case 0:
        return value * 31;
    case 1:
        return value + turn;
    case 2:
        return value ^ (value >> 3);
    case 3:
        return value / 7;
    case 4:
        return ~value;
    default:
        return value << 1;
    }
}

static void *work(void *result)
{
    volatile unsigned *value = result;
    for (unsigned round = 0; round < 3000; round++)
        for (unsigned turn = 0; turn < 10000; turn++)
            *value = mix(*value, turn);
    return NULL;
}

int main(void)
{
    unsigned ours = 1, theirs = 2;
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, &theirs) != 0)
        return 1;
    work(&ours);
    return pthread_join(thread, NULL);
}
