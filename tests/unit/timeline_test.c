/* SPDX-License-Identifier: BSD-3-Clause */
/* The runtime's timeline, fed a made-up run, written to memory and read back. */
#include <math.h>

#include "hpcrun/runtime/part.h"
#include "hpcrun/runtime/process.h"
#include "hpcrun/runtime/thread.h"
#include "lib/base/hash.h"
#include "lib/measurement/clock.h"
#include "lib/measurement/reader.h"
#include "lib/measurement/timeline.h"
#include "tests/unit/check.h"

#define NODES 3000
#define START_NS 123456789000
#define PERIOD_NS 5000000
#define HOUR_NS (3600 * NS_PER_S)

struct process process = {.metric_count = 2};

static struct thread thread;
static VEC(char) file;
static size_t bytes_of_tree;
static uint64_t seed, flush_ns;

static void keep(const void *bytes, size_t size)
{
    vec_reserve(&file, file.count + size);
    memcpy(file.at + file.count, bytes, size);
    file.count += size;
}

static struct measurement_writer writer = {.sink = keep};

static uint64_t random_below(uint64_t limit)
{
    seed = hash_mix(seed, 0x2545f4914f6cdd1d);
    return (seed >> 8) % limit;
}

/* A node's address is its number. */
static void begin_run(bool trace)
{
    process.settings.trace = trace;
    timeline_part.thread_start(&thread);
    file.count = seed = flush_ns = 0;
    measurement_write_identity(&writer, &(struct measurement_identity){0});
    for (uint32_t i = 0; i < process.metric_count; i++)
        measurement_write_metric(&writer, &(struct measurement_metric){.name = "m",
                                                                       .unit = UNIT_EVENTS,
                                                                       .total = TOTAL_AS_CHARGED});
    rows_write_declarations(&writer);
    measurement_write_module(&writer, 1, &(struct measurement_module){.path = "/app"});
    measurement_write_node(&writer, 0, 1, 0, 0, PLACEHOLDER_PARTIAL);
    for (uint32_t node = 2; node < NODES; node++)
        measurement_write_node(&writer, 0, node, 1, 1, node);
    for (uint32_t node = 2; node < NODES; node++)
        measurement_write_cost(&writer, 0, node, 0, 1, 1);
    measurement_write_out(&writer);
    bytes_of_tree = file.count;
}

static void flush(void)
{
    rows_write(&writer, &thread.rows, 0, thread.rows.head);
    measurement_write_out(&writer);
}

/* It flushes as often as the runtime would. */
static void add(struct timeline_point point)
{
    timeline_add(&thread, &point);
    if (point.time_ns >= flush_ns || rows_want_flush(&thread.rows)) {
        flush();
        flush_ns = point.time_ns + (uint64_t)fmax(0.9e9, (double)(point.time_ns - START_NS) / 55);
    }
}

static struct timeline end_run(void)
{
    flush();
    struct measurement measurement;
    struct timeline timeline = {0};
    struct error err;
    assert_int_equal(measurement_parse(&measurement, file.at, file.count, "m", &err), 0);
    measurement_timeline(&timeline, &measurement, 0);
    for (size_t i = 0; i < timeline.entries.count; i++)
        timeline.entries.at[i].node =
            (uint32_t)measurement.nodes.at[timeline.entries.at[i].node].file_addr;
    measurement_free(&measurement);
    return timeline;
}

static struct timeline_point next_point(struct timeline_point last, uint64_t index)
{
    uint64_t period_ns = PERIOD_NS * 19 / 20 + hash_mix(1, index / 128) % (PERIOD_NS / 10);
    bool in_kernel = random_below(10) == 0;
    return (struct timeline_point){
        .time_ns = last.time_ns + period_ns + (random_below(1000) ? 0 : random_below(NS_PER_S)),
        .value = in_kernel ? PERIOD_NS : period_ns,
        .node = 2 + (uint32_t)random_below(NODES - 2),
        .cpu = random_below(50) ? last.cpu : (uint32_t)random_below(256),
        .in_kernel = in_kernel,
    };
}

static void a_trace_keeps_every_sample_in_six_bytes(void **state)
{
    (void)state;
    begin_run(true);
    VEC(struct timeline_point) points = {0};
    struct timeline_point point = {.time_ns = START_NS};
    for (uint64_t i = 0; i < 100000; i++) {
        point = next_point(point, i);
        point.metric = random_below(4) == 0;
        vec_push(&points, point);
        add(point);
    }
    struct timeline timeline = end_run();
    assert_false(timeline.is_thinned);
    assert_int_equal(timeline.entries.count, points.count);
    assert_in_range(file.count - bytes_of_tree, 0, 6 * points.count);
    double errors[2] = {0};
    for (size_t i = 0; i < points.count; i++) {
        struct timeline_entry entry = timeline.entries.at[i];
        point = points.at[i];
        assert_in_range(point.time_ns - entry.time_ns, 0, 999);
        assert_true(entry.node == point.node && entry.metric == point.metric &&
                    entry.cpu == point.cpu && entry.in_kernel == point.in_kernel);
        errors[point.metric] += entry.value - (double)point.value;
        assert_true(fabs(errors[point.metric]) < PERIOD_NS / 10.0);
    }
    vec_free(&points);
    vec_free(&timeline.entries);
}

static double sum_between(const struct timeline *timeline, uint64_t from_ns, uint64_t to_ns,
                          uint32_t below_node)
{
    double sum = 0;
    for (size_t i = 0; i < timeline->entries.count; i++) {
        struct timeline_entry entry = timeline->entries.at[i];
        if (entry.time_ns - START_NS >= from_ns && entry.time_ns - START_NS < to_ns &&
            entry.node < below_node)
            sum += entry.value;
    }
    return sum;
}

static void a_day_fits_in_256_kb_and_each_hour_sums_right(void **state)
{
    (void)state;
    begin_run(false);
    double truth[25] = {0};
    struct timeline_point point = {.time_ns = START_NS};
    for (uint64_t i = 0; point.time_ns - START_NS < 24 * HOUR_NS; i++) {
        point = next_point(point, i);
        truth[(point.time_ns - START_NS) / HOUR_NS] += (double)point.value;
        add(point);
    }
    struct timeline timeline = end_run();
    assert_true(timeline.is_thinned);
    assert_in_range(file.count - bytes_of_tree, 0, 256000);
    double so_far = 0;
    for (uint64_t hour = 0; hour < 24; hour++) {
        so_far += truth[hour];
        double sum = sum_between(&timeline, hour * HOUR_NS, (hour + 1) * HOUR_NS, NODES);
        assert_true(fabs(sum - truth[hour]) < so_far / 1000);
    }
    assert_true(fabs(sum_between(&timeline, 0, UINT64_MAX, NODES * 3 / 10) / so_far - 0.3) < 0.02);
    vec_free(&timeline.entries);
}

/* Were the sample that crosses the line simply given all before it, the large would take all. */
static void thinning_is_fair_between_small_and_large_samples(void **state)
{
    (void)state;
    begin_run(false);
    for (uint64_t i = 0; i < 2000000; i++) {
        bool is_large = i % 101 == 100;
        add((struct timeline_point){START_NS + i * PERIOD_NS, is_large ? 300000 : 1000,
                                    .node = 2 + is_large});
    }
    struct timeline timeline = end_run();
    double small = sum_between(&timeline, 0, UINT64_MAX, 3);
    assert_true(fabs(small / sum_between(&timeline, 0, UINT64_MAX, NODES) - 0.25) < 0.02);
    vec_free(&timeline.entries);
}

static void samples_after_lost_rows_are_right(void **state)
{
    (void)state;
    begin_run(true);
    struct timeline_point point = {START_NS, PERIOD_NS, .node = 2, .metric = 1, .cpu = 3};
    add(point);
    point = (struct timeline_point){START_NS + NS_PER_MS, 2 * PERIOD_NS, .node = 4, .cpu = 5};
    add(point);
    thread.rows.tail = thread.rows.head;
    thread.rows.discards++;
    point.time_ns += NS_PER_MS;
    add(point);
    struct timeline timeline = end_run();
    assert_int_equal(timeline.entries.count, 2);
    struct timeline_entry last = timeline.entries.at[1];
    assert_true(last.time_ns == point.time_ns && last.value == 2 * PERIOD_NS && last.metric == 0 &&
                last.cpu == 5);
    vec_free(&timeline.entries);
}

static void nodes_with_different_uptimes_line_up(void **state)
{
    (void)state;
    uint64_t noon_ns = 1800000000 * NS_PER_S;
    struct process_clock old = clock_of_process(
        &(struct measurement_identity){.start_ns = noon_ns, .start_monotonic_ns = 999 * HOUR_NS});
    struct process_clock young = clock_of_process(
        &(struct measurement_identity){.start_ns = noon_ns + 7, .start_monotonic_ns = 50});
    assert_int_equal(clock_convert(&old, 1000 * HOUR_NS), clock_convert(&young, HOUR_NS + 43));
    young.offset_ns = -5;
    young.drift = 0x1p-20;
    assert_int_equal(clock_convert(&young, 50 + (1 << 30)), noon_ns + 2 + (1 << 30) + 1024);
}

int main(void)
{
    timeline_part.start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trace_keeps_every_sample_in_six_bytes),
        cmocka_unit_test(a_day_fits_in_256_kb_and_each_hour_sums_right),
        cmocka_unit_test(thinning_is_fair_between_small_and_large_samples),
        cmocka_unit_test(samples_after_lost_rows_are_right),
        cmocka_unit_test(nodes_with_different_uptimes_line_up),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    vec_free(&file);
    return failures;
}
