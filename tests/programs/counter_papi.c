/* SPDX-License-Identifier: BSD-3-Clause */
/* Counts the cycles of `work` with PAPI, and prints them. */
#include <papi.h>
#include <stdio.h>

#include "work.h"

APART static void count_to(long end)
{
    for (long i = 0; i < end; i++)
        STAY();
}

APART static void work(void)
{
    count_to(100000000);
    STAY();
}

int main(void)
{
    int set = PAPI_NULL;
    long long cycles = 0;
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || PAPI_create_eventset(&set) ||
        PAPI_add_event(set, PAPI_TOT_CYC) || PAPI_start(set))
        return 1;
    work();
    if (PAPI_stop(set, &cycles))
        return 1;
    printf("%lld\n", cycles);
    return 0;
}
