/* SPDX-License-Identifier: BSD-3-Clause */
/* A serial phase, then a region in which the main thread and one worker run different functions. */
#include <omp.h>

#include "work.h"

APART static void alone(void)
{
    burn(0.15);
}

APART static void opener(void)
{
    burn(0.151);
}

APART static void worker(void)
{
    burn(0.152);
}

int main(void)
{
    alone();
#pragma omp parallel num_threads(2)
    {
        (omp_get_thread_num() ? worker : opener)();
        STAY();
    }
    return 0;
}
