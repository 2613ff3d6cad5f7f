/* SPDX-License-Identifier: BSD-3-Clause */
/* One loop that a compiler vectorises, and one that it cannot. */
#include "work.h"

#define LENGTH 4099

static double x[LENGTH], y[LENGTH];

APART static void independent(void)
{
    for (int i = 0; i < LENGTH; i++)
        y[i] = 0.5 * y[i] + x[i];
}

APART static void dependent(void)
{
    for (int i = 1; i < LENGTH; i++)
        x[i] = 0.5 * x[i - 1] + 1;
}

int main(void)
{
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < 0.4) {
        for (int i = 0; i < 100; i++)
            independent();
        for (int i = 0; i < 10; i++)
            dependent();
    }
    return y[7] < 0;
}
