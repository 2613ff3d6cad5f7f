/* SPDX-License-Identifier: BSD-3-Clause */
/* Each kind of OpenMP construct, reached by known paths. It prints a result that depends on all. */
#include <omp.h>

#include <cstdio>
#include <thread>

#include "work.h"

static APART void leaf(double seconds)
{
    burn(seconds);
}

static APART long shared_region(double seconds)
{
    long count = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : count) /* the shared region */
    for (int i = 0; i < 8; i++) {
        leaf(seconds / 8);
        count += i;
    }
    return count;
}

static APART long light()
{
    return shared_region(0.1) + 1;
}

static APART long heavy()
{
    return shared_region(0.3) + 2;
}

static APART long nested()
{
    long count = 0;
    omp_set_max_active_levels(2);
#pragma omp parallel reduction(+ : count)
    count += shared_region(0.1);
    return count;
}

static APART long tasks()
{
    long count = 0;
#pragma omp parallel reduction(task, + : count)
#pragma omp single
    {
        for (int i = 0; i < 4; i++) {
#pragma omp task in_reduction(+ : count)
            {
                leaf(0.025);
                count += i;
            }
        }
#pragma omp taskloop grainsize(1)
        for (int i = 0; i < 4; i++)
            leaf(0.025);
    }
    return count;
}

static APART long from_thread()
{
    long count = 0;
    std::thread([&count] { count = shared_region(0.2); }).join();
    return count;
}

int main()
{
    std::printf("%ld\n", light() + heavy() + nested() + tasks() + from_thread());
}
