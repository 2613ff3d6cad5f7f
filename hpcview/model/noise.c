/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcview/model/noise.h"

#include <math.h>

void series_add(struct series *series, double cost, double sampling_variance)
{
    double step = cost - series->mean;
    series->mean += step / (double)++series->count;
    series->squares += step * (cost - series->mean);
    series->sampling += sampling_variance;
}

/* Both tails beyond sqrt(degrees) * tan(angle), by the finite series for whole degrees. */
static double student_tails(double angle, size_t degrees)
{
    double cosine = cos(angle), term = degrees % 2 ? cosine : 1, sum = 0;
    for (size_t power = degrees % 2; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return 1 - (degrees % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum);
}

double noise_quantile(double chance, size_t degrees)
{
    double low = 0, high = M_PI_2;
    for (int i = 0; i < 48; i++) {
        double angle = (low + high) / 2;
        double tails = degrees ? student_tails(angle, degrees) : erfc(tan(angle) / M_SQRT2);
        *(tails > chance ? &low : &high) = angle;
    }
    return tan(low) * (degrees ? sqrt((double)degrees) : 1);
}

/* Sampling's part of the variance is known, so only the rest, which a few runs must estimate, takes
 * Student's wider factor. */
double noise_margin(const struct series *a, const struct series *b, double chance)
{
    double na = (double)a->count, nb = (double)b->count;
    double sampling = a->sampling / (na * na) + b->sampling / (nb * nb);
    double margin = noise_quantile(chance, 0) * sqrt(sampling);
    size_t degrees = a->count + b->count - 2;
    if (!degrees)
        return margin;
    double seen = (a->squares + b->squares) / (double)degrees * (1 / na + 1 / nb);
    return hypot(margin, noise_quantile(chance, degrees) * sqrt(fmax(seen - sampling, 0)));
}
