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

static double mean_square(const struct series *a, const struct series *b)
{
    return (a->mean * a->mean + b->mean * b->mean) / 2;
}

static double excess_variance(const struct series *a, const struct series *b)
{
    double runs = (double)(a->count + b->count);
    return runs > 2 ? (a->squares + b->squares) / (runs - 2) - (a->sampling + b->sampling) / runs
                    : 0;
}

double noise_wobble(const struct series *a, const struct series *b)
{
    return excess_variance(a, b) / mean_square(a, b);
}

/* Sampling's part of the variance is known, so only the rest, which a few runs must estimate, takes
 * Student's wider factor. */
double noise_margin(const struct series *a, const struct series *b, double usual_wobble,
                    double chance)
{
    double na = (double)a->count, nb = (double)b->count, of_means = 1 / na + 1 / nb;
    double normal = noise_quantile(chance, 0);
    double student = noise_quantile(chance, a->count + b->count - 2);
    double sampling = normal * sqrt(a->sampling / (na * na) + b->sampling / (nb * nb));
    double seen = student * sqrt(fmax(excess_variance(a, b), 0) * of_means);
    double usual = normal * sqrt(fmax(usual_wobble, 0) * mean_square(a, b) * of_means);
    return hypot(sampling, fmax(seen, usual));
}
