/* SPDX-License-Identifier: BSD-3-Clause */
/* counter_test.c - what no emulated PMU produces: hybrid readings, and precise memory records. */
#include "hpcrun/sources/estimate.h"
#include "lib/base/alloc.h"
#include "tests/unit/check.h"

static const struct event hybrid = {.term_count = 2,
                                    .terms = {{.weight = 1}, {.weight = 1, .continues = true}}};

static void time_on_the_other_core_is_not_multiplexing(void **state)
{
    (void)state;
    struct reading total =
        estimate_total(&hybrid, (struct reading[]){{900, 100, 30}, {700, 100, 70}});
    assert_int_equal(total.count, 1600);
    assert_int_equal(total.running_ns, total.enabled_ns);
    total = estimate_total(&hybrid, (struct reading[]){{0, 100, 0}, {700, 100, 100}});
    assert_int_equal(total.count, 700);
}

static void a_hybrid_count_is_scaled_as_one(void **state)
{
    (void)state;
    struct reading total =
        estimate_total(&hybrid, (struct reading[]){{900, 100, 15}, {700, 100, 35}});
    assert_int_equal(total.count, 3200);
    assert_int_equal(total.running_ns, 50);
}

static void an_event_of_one_kind_of_core_is_not_scaled(void **state)
{
    (void)state;
    struct event event = {.term_count = 1, .misses_cores = true, .terms = {{.weight = 1}}};
    struct reading total = estimate_total(&event, &(struct reading){900, 100, 30});
    assert_int_equal(total.count, 900);
    assert_int_equal(total.running_ns, 30);
}

static void terms_are_scaled_apart_and_never_sum_below_zero(void **state)
{
    (void)state;
    struct event event = {.term_count = 2, .terms = {{.weight = 4}, {.weight = -1}}};
    struct reading total =
        estimate_total(&event, (struct reading[]){{100, 100, 100}, {10, 100, 25}});
    assert_int_equal(total.count, 360);
    assert_int_equal(total.running_ns, 25);
    total = estimate_total(&event, (struct reading[]){{100, 100, 100}, {500, 100, 100}});
    assert_int_equal(total.count, 0);
}

#define RING_WORDS 32

struct test_ring {
    struct perf_event_mmap_page page;
    uint64_t words[RING_WORDS];
};

static struct test_ring ring_at(uint64_t word)
{
    return (struct test_ring){.page = {.data_head = 8 * word,
                                       .data_tail = 8 * word,
                                       .data_offset = offsetof(struct test_ring, words),
                                       .data_size = sizeof(uint64_t[RING_WORDS])}};
}

static void put(struct test_ring *ring, uint32_t type, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i <= count; i++, ring->page.data_head += 8)
        ring->words[ring->page.data_head / 8 % RING_WORDS] =
            i ? words[i - 1] : type | (uint64_t)(8 + 8 * count) << 48;
}

static const struct ring_format memory_format = {
    PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU | PERF_SAMPLE_READ |
        PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER |
        PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC,
    0x180};

/* ip, tid, addr, cpu; a reading; two callers; two registers; a half-filled stack; weight, source */
static const uint64_t memory_sample[] = {0x401000, 7,  0xdada, 3,  1000, 20, 10, 2,   41,  42,
                                         2,        51, 52,     16, 61,   62, 8,  250, 0x42};

static void a_sample_is_read_wherever_it_wraps(void **state)
{
    (void)state;
    for (uint64_t start = 0; start < RING_WORDS; start++) {
        struct test_ring ring = ring_at(start);
        struct perf_record record;
        put(&ring, PERF_RECORD_SAMPLE, memory_sample, COUNT_OF(memory_sample));
        put(&ring, PERF_RECORD_LOST, (uint64_t[]){9, 77}, 2);
        assert_true(ring_peek(&ring.page, memory_format, &record));
        assert_true(record.ip == 0x401000 && record.addr == 0xdada && record.cpu == 3);
        assert_true(record.reading.count == 1000 && record.reading.running_ns == 10);
        assert_int_equal(ring_array_at(&ring.page, record.callchain, 1), 42);
        assert_int_equal(ring_array_at(&ring.page, record.regs_user, 1), 52);
        assert_int_equal(record.stack_user.count, 1);
        assert_true(record.weight == 250 && record.data_src == 0x42);
        ring_skip(&ring.page, &record);
        assert_true(ring_peek(&ring.page, memory_format, &record));
        assert_int_equal(record.lost, 77);
        ring_skip(&ring.page, &record);
        assert_false(ring_peek(&ring.page, memory_format, &record));
    }
}

static void a_short_sample_takes_nothing_from_the_next(void **state)
{
    (void)state;
    for (size_t count = 0; count < COUNT_OF(memory_sample); count++) {
        struct test_ring ring = ring_at(0);
        struct perf_record record;
        put(&ring, PERF_RECORD_SAMPLE, memory_sample, count);
        put(&ring, PERF_RECORD_LOST, (uint64_t[]){9, 77}, 2);
        assert_true(ring_peek(&ring.page, memory_format, &record));
        assert_int_equal(record.data_src, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(time_on_the_other_core_is_not_multiplexing),
        cmocka_unit_test(a_hybrid_count_is_scaled_as_one),
        cmocka_unit_test(an_event_of_one_kind_of_core_is_not_scaled),
        cmocka_unit_test(terms_are_scaled_apart_and_never_sum_below_zero),
        cmocka_unit_test(a_sample_is_read_wherever_it_wraps),
        cmocka_unit_test(a_short_sample_takes_nothing_from_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
