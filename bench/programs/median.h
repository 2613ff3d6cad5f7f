/* SPDX-License-Identifier: BSD-3-Clause */
#pragma once

#include <stdlib.h>

static inline int compare_figures(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static inline double median(double *figures, size_t count)
{
    qsort(figures, count, sizeof *figures, compare_figures);
    return figures[count / 2];
}
