/* SPDX-License-Identifier: BSD-3-Clause */
/* many_paths.c - 256 threads spread 34 s of CPU time, 137,000 samples at 4 kHz, at random over
 * 65,536 call paths: eight levels of four functions each, and the leaf. */
#include <pthread.h>

#include "busy.h"

enum {
    THREADS = 256,
    THREAD_US = 133800,
};

/* noipa also keeps the compiler from folding equal functions into one. */
#define FUNCTION(name) __attribute__((noipa)) static void name(unsigned path)
#define BRANCH(name, below)                                                                        \
    FUNCTION(name)                                                                                 \
    {                                                                                              \
        (below)[path % 4](path / 4);                                                               \
    }
#define LEVEL(name, below)                                                                         \
    BRANCH(name##_a, below)                                                                        \
    BRANCH(name##_b, below)                                                                        \
    BRANCH(name##_c, below)                                                                        \
    BRANCH(name##_d, below)                                                                        \
    static const step name[] = {name##_a, name##_b, name##_c, name##_d}

typedef void (*step)(unsigned path);

FUNCTION(leaf)
{
    (void)path;
    spin(100000);
}

static const step leaves[] = {leaf, leaf, leaf, leaf};
LEVEL(level8, leaves);
LEVEL(level7, level8);
LEVEL(level6, level7);
LEVEL(level5, level6);
LEVEL(level4, level5);
LEVEL(level3, level4);
LEVEL(level2, level3);
LEVEL(level1, level2);

static void *work(void *seed)
{
    uint64_t state = (uintptr_t)seed;
    while (thread_time_us() < THREAD_US) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        unsigned path = state >> 48;
        level1[path % 4](path / 4);
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, work, (void *)i) != 0)
            return 1;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
