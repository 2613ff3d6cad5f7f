/* SPDX-License-Identifier: BSD-3-Clause */
/* Waits are timed, but blame is sampled, and a sample is worth CPU time only. So blame is scaled to
 * the waits, as far as chance and queueing for a CPU explain the gap. The rest, such as the time
 * for which serial code slept, is <unsampled>. */
#include "hpcprof/openmp.h"

#include <math.h>

#include "lib/measurement/openmp_format.h"
#include "lib/measurement/topology.h"

#define SCALING_MARGIN 1.2
#define PLACEMENT_QUEUED_NS 1

struct omp_team {
    uint64_t threads, start_ns;
};

struct sampled {
    double value, samples;
};

static uint32_t find_metric(const struct measurement *file, const char *name)
{
    for (uint32_t i = 0; i < file->metrics.count; i++)
        if (strcmp(file->metrics.at[i].name, name) == 0)
            return i;
    return MEASUREMENT_NONE;
}

/* Returns the sum from before it was scaled. */
static struct sampled scale(struct measurement *file, uint32_t metric, double factor)
{
    struct sampled sum = {0};
    for (size_t t = 0; t < file->threads.count; t++)
        for (size_t i = 0; i < file->threads.at[t].costs.count; i++) {
            struct measurement_cost *cost = &file->threads.at[t].costs.at[i];
            if (cost->metric == metric) {
                sum.value += cost->value;
                sum.samples += (double)cost->samples;
                cost->value *= factor;
            }
        }
    return sum;
}

static struct sampled total_of(struct measurement *file, uint32_t metric)
{
    return scale(file, metric, 1);
}

static void charge(struct measurement *file, size_t thread, uint32_t node, uint32_t metric,
                   double seconds)
{
    if (seconds > 0)
        vec_push(&file->threads.at[thread].costs,
                 (struct measurement_cost){node, metric, 1, seconds});
}

/* The most by which queueing for a CPU stretched any thread's running time. */
static double find_stretch(const struct measurement *file)
{
    const struct measurement_table *table =
        measurement_find_table(file, PLACEMENT_TABLE, PLACEMENT_COLUMNS);
    double stretch = 1;
    for (size_t row = 0; table && row < table->threads.count; row++) {
        double cpu_ns = fmax((double)file->threads.at[table->threads.at[row]].cpu_ns, 1);
        stretch =
            fmax(stretch, 1 + (double)measurement_row(table, row)[PLACEMENT_QUEUED_NS] / cpu_ns);
    }
    return stretch;
}

static void fit_blame(struct measurement *file, uint32_t metric, double seconds, double stretch)
{
    struct sampled sum = total_of(file, metric);
    double limit = stretch * (SCALING_MARGIN + 2 / sqrt(fmax(sum.samples, 1)));
    bool explains = sum.value > 0 && seconds <= limit * sum.value;
    scale(file, metric, explains ? seconds / sum.value : stretch);
    if (!explains && seconds > 0)
        charge(file, 0, measurement_add_root(file, PLACEHOLDER_UNSAMPLED), metric,
               seconds - stretch * sum.value);
}

/* Returns the serial part of the idleness, or -1 if there was no worker. */
static double add_rows(struct measurement *file, uint32_t idle, struct omp_team *team)
{
    const struct measurement_table *table =
        measurement_find_table(file, OPENMP_TABLE, OPENMP_COLUMNS);
    bool *is_done = alloc_zeroed(file->threads.count, sizeof *is_done), has_workers = false;
    double serial = 0;
    for (size_t row = table ? table->threads.count : 0; row--;) {
        const uint64_t *cells = measurement_row(table, row);
        uint32_t thread = table->threads.at[row], barrier = (uint32_t)cells[OPENMP_BARRIER];
        if (is_done[thread])
            continue;
        is_done[thread] = true;
        has_workers |= cells[OPENMP_THREADS] != 1;
        serial += (double)cells[OPENMP_SERIAL_NS] / 1e9;
        if (cells[OPENMP_THREADS] > team->threads)
            *team = (struct omp_team){cells[OPENMP_THREADS], cells[OPENMP_START_NS]};
        uint32_t outside = measurement_add_root(file, PLACEHOLDER_OMP_IDLE);
        charge(file, thread, outside, idle, (double)cells[OPENMP_IDLE_NS] / 1e9);
        charge(file, thread, barrier == MEASUREMENT_NONE ? outside : barrier, idle,
               (double)cells[OPENMP_BARRIER_NS] / 1e9);
    }
    free(is_done);
    return has_workers ? serial : -1;
}

static void copy_costs(struct measurement *file, uint32_t from, uint32_t to)
{
    for (size_t t = 0; t < file->threads.count; t++)
        for (size_t i = file->threads.at[t].costs.count; i--;) {
            struct measurement_cost cost = file->threads.at[t].costs.at[i];
            if (cost.metric == from) {
                cost.metric = to;
                vec_push(&file->threads.at[t].costs, cost);
            }
        }
}

static void settle_idleness(struct measurement *file, struct omp_team *team)
{
    uint32_t idle = find_metric(file, METRIC_OMP_IDLE), blame = find_metric(file, METRIC_OMP_BLAME);
    uint32_t serial = find_metric(file, METRIC_OMP_SERIAL);
    if (idle == MEASUREMENT_NONE || blame == MEASUREMENT_NONE || serial == MEASUREMENT_NONE)
        return;
    double serial_seconds = add_rows(file, idle, team);
    if (serial_seconds < 0) { /* a team of one passes through barriers, but waits for nobody */
        scale(file, idle, 0);
        return;
    }
    double seconds = total_of(file, idle).value, stretch = find_stretch(file);
    serial_seconds = fmin(serial_seconds, seconds);
    fit_blame(file, serial, serial_seconds, stretch);
    fit_blame(file, blame, seconds - serial_seconds, stretch);
    copy_costs(file, serial, blame);
}

static void prepare(void *unused, struct measurement *file, struct notes *notes)
{
    (void)unused;
    struct omp_team team = {0};
    settle_idleness(file, &team);
    if (team.threads > 1) {
        notes_add_quality(notes, QUALITY_OMP_THREADS, "", (double)team.threads);
        notes_add_quality(notes, QUALITY_OMP_START_NS, "", (double)team.start_ns);
    }
    uint32_t wait = find_metric(file, METRIC_LOCK_WAIT),
             blame = find_metric(file, METRIC_LOCK_BLAME);
    if (wait != MEASUREMENT_NONE && blame != MEASUREMENT_NONE)
        fit_blame(file, blame, total_of(file, wait).value, 1);
}

const struct analysis openmp_analysis = {.prepare = prepare};
