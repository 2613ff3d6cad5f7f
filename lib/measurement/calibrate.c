/* SPDX-License-Identifier: BSD-3-Clause */
/* Makes sampled costs add up to what the kernel counted.
 *
 * Samples say where the cost lies, but their sum has sampling error, while the kernel's totals are
 * exact. A gap that sampling error explains is closed by scaling. A larger one is cost that no
 * sample saw, and is shown under its own name rather than spread over code that did not cause it.
 * Samples taken while measuring was stopped count towards the totals, and are then dropped, with
 * their share of any gap.
 */
#include <math.h>

#include "lib/measurement/reader.h"

struct tally {
    double value, samples;
    double stopped; /* part of the value */
};

static bool is_stopped(const struct measurement *out, const struct measurement_cost *cost)
{
    const struct measurement_node *node = &out->nodes.at[cost->node];
    return node->module == MEASUREMENT_NONE && node->file_addr == PLACEHOLDER_STOPPED;
}

/* How much of a cost that no sample saw arose while measuring was on. */
static double measured_share(const struct measurement *out, struct tally sampled)
{
    if (sampled.value > 0)
        return 1 - sampled.stopped / sampled.value;
    return !out->status.counts[COUNT_STOPPED_NS];
}

static void drop_stopped(const struct measurement *out, struct measurement_thread *thread)
{
    for (size_t i = 0; i < thread->costs.count; i++)
        if (is_stopped(out, &thread->costs.at[i])) {
            thread->costs.at[i].samples = 0;
            thread->costs.at[i].value = 0;
        }
}

static void add_to_tally(struct tally *tally, const struct measurement *out, size_t index,
                         uint32_t metric)
{
    const struct measurement_thread *thread = &out->threads.at[index];
    for (size_t i = 0; i < thread->costs.count; i++)
        if (thread->costs.at[i].metric == metric) {
            tally->value += thread->costs.at[i].value;
            tally->samples += (double)thread->costs.at[i].samples;
            if (is_stopped(out, &thread->costs.at[i]))
                tally->stopped += thread->costs.at[i].value;
        }
}

static void scale(struct measurement_thread *thread, uint32_t metric, double factor)
{
    thread->timeline.scales[metric] *= factor;
    for (size_t i = 0; i < thread->costs.count; i++)
        if (thread->costs.at[i].metric == metric)
            thread->costs.at[i].value *= factor;
}

/* Two standard errors, and 5% for the kernel's own tick-based split of user and system time. */
static double scale_factor(struct tally sampled, double total)
{
    if (sampled.value <= 0 || total <= 0)
        return 1;
    double factor = total / sampled.value;
    return factor <= 1.05 + 2 / sqrt(fmax(sampled.samples, 1)) ? factor : 1;
}

static void book(struct measurement *out, size_t thread, uint32_t metric,
                 enum placeholder placeholder, double value)
{
    if (value < 0.5) /* values are whole nanoseconds or events; less is rounding */
        return;
    uint32_t node = measurement_add_root(out, placeholder);
    vec_push(&out->threads.at[thread].costs, (struct measurement_cost){node, metric, 0, value});
}

/* Returns the thread's cost afterwards. */
static double calibrate_thread(struct measurement *out, size_t thread, uint32_t metric,
                               double total)
{
    struct tally sampled = {0};
    add_to_tally(&sampled, out, thread, metric);
    if (out->metrics.at[metric].total == TOTAL_CPU_TIME)
        out->cpu_gap_ns += total - sampled.value;
    /* A counter's samples carry exact counts, so all of a shortfall is the tail after the last one.
     * They exceed the total only as estimates, of a shared counter or of a difference. */
    double counter_factor = total > 0 && total < sampled.value ? total / sampled.value : 1;
    double factor = out->metrics.at[metric].total == TOTAL_COUNTER ? counter_factor
                                                                   : scale_factor(sampled, total);
    scale(&out->threads.at[thread], metric, factor);
    book(out, thread, metric, PLACEHOLDER_UNSAMPLED,
         (total - sampled.value * factor) * measured_share(out, sampled));
    return fmax(total, sampled.value * factor);
}

static bool is_young(const struct measurement_thread *thread)
{
    return thread->cpu_ns < MEASUREMENT_YOUNG_THREAD_NS;
}

static void calibrate_time(struct measurement *out, uint32_t metric)
{
    struct tally young = {0};
    double booked = out->cpu_gap_ns = 0;
    for (size_t i = 0; i < out->threads.count; i++)
        if (is_young(&out->threads.at[i]))
            add_to_tally(&young, out, i, metric);
        else
            booked += calibrate_thread(out, i, metric, (double)out->threads.at[i].cpu_ns);

    /* The few young threads that were sampled stand for all of them. */
    double factor = scale_factor(young, (double)out->status.counts[COUNT_YOUNG_CPU_NS]);
    for (size_t i = 0; i < out->threads.count; i++)
        if (is_young(&out->threads.at[i]))
            scale(&out->threads.at[i], metric, factor);
    booked += young.value * factor;

    double watcher = (double)out->status.counts[COUNT_WATCHER_NS];
    book(out, 0, metric, PLACEHOLDER_OVERHEAD, watcher * measured_share(out, young));
    booked += watcher;

    double process = (double)out->status.user_ns + (double)out->status.system_ns;
    book(out, 0, metric, PLACEHOLDER_THREAD_EDGES, (process - booked) * measured_share(out, young));
}

/* Long waits are measured exactly, and scaling would spoil that, so only a wide gap is shown. */
static void calibrate_elapsed(struct measurement *out, size_t thread, uint32_t metric, double total)
{
    struct tally sampled = {0};
    add_to_tally(&sampled, out, thread, metric);
    if (scale_factor(sampled, total) == 1)
        book(out, thread, metric, PLACEHOLDER_UNSAMPLED,
             (total - sampled.value) * measured_share(out, sampled));
}

void measurement_calibrate(struct measurement *out, const struct raw_threads *raw)
{
    for (uint32_t metric = 0; metric < out->metrics.count; metric++) {
        struct measurement_metric about = out->metrics.at[metric];
        if (about.total == TOTAL_CPU_TIME)
            calibrate_time(out, metric);
        for (size_t i = 0; i < out->threads.count; i++) {
            if (about.total == TOTAL_COUNTER)
                calibrate_thread(out, i, metric, (double)raw->threads.at[i].record.totals[metric]);
            if (about.total == TOTAL_ELAPSED)
                calibrate_elapsed(out, i, metric, (double)raw->threads.at[i].record.totals[metric]);
            if (about.unit == UNIT_SECONDS)
                scale(&out->threads.at[i], metric, 1e-9);
        }
    }
    for (size_t i = 0; i < out->threads.count; i++)
        drop_stopped(out, &out->threads.at[i]);
}
