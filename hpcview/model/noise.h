/* SPDX-License-Identifier: BSD-3-Clause */
/* noise.h - how far chance can move the difference between the mean costs of two sets of runs. */
#pragma once

#include <stddef.h>

/* One cost in the runs of one side. All zeros is an empty one. */
struct series {
    size_t count;
    double mean;
    double squares;  /* of the deviations from the mean, summed */
    double sampling; /* the variances that sampling gives each run, summed */
};

void series_add(struct series *series, double cost, double sampling_variance);

/* The variance from run to run beyond sampling's, over the square of the cost. It is 0 for one run
 * a side, and may be negative by chance. The costs must not all be 0. */
double noise_wobble(const struct series *a, const struct series *b);

/* The difference that the means exceed with that chance, if nothing has changed. Neither series may
 * be empty. With one run in each, it is the sampling error alone. A few runs may agree by
 * luck, so the cost is taken to wobble by at least `usual_wobble`. */
double noise_margin(const struct series *a, const struct series *b, double usual_wobble,
                    double chance);

/* The value that Student's t exceeds in size with that chance; for 0 degrees, a normal variable. */
double noise_quantile(double chance, size_t degrees);
