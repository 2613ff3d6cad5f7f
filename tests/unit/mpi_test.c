/* SPDX-License-Identifier: BSD-3-Clause */
/* The MPI analysis's arithmetic and the runtime's hash table, on seeded random input. */
#include <math.h>

#include "hpcprof/mpi/clock_map.h"
#include "hpcprof/mpi/excess.h"
#include "hpcrun/mpi/map.h"
#include "hpcrun/runtime/memory.h"
#include "lib/measurement/mpi_format.h"
#include "tests/unit/check.h"

/* In place of the runtime's. */
void *memory_map_growth(size_t size)
{
    return calloc(1, size);
}

void memory_unmap_growth(void *block, size_t size)
{
    (void)size;
    free(block);
}

static unsigned short seed[3] = {1, 2, 3};

static double draw(double limit)
{
    return limit * erand48(seed);
}

/* An hour of all-reduces, in which half of the exits come up to 10 ms late, all on one side. */
static void a_drifting_clock_is_followed_through_one_sided_noise(void **state)
{
    (void)state;
    for (int round = 0; round < 20; round++) {
        double offset = draw(2e13) - 1e13, drift = draw(2e-4) - 1e-4, hour = 3600e9, start = 1e14;
        clock_clues clues = {0};
        for (int i = 0; i < 5000; i++) {
            double time = draw(hour), truth = offset + drift * time;
            double noise = draw(2000) + (draw(1) < 0.5 ? draw(1e7) : 0);
            int64_t at = (int64_t)(start + time);
            vec_push(&clues, (struct clock_clue){at, (int64_t)(truth + noise), CLUE_ABOUT});
            vec_push(&clues, (struct clock_clue){at, (int64_t)(truth + noise), CLUE_AT_MOST});
            vec_push(&clues, (struct clock_clue){at, (int64_t)(truth - 1e6), CLUE_AT_LEAST});
        }
        struct clock_map *map = clock_map_fit(&clues, 0);
        for (int i = 0; i < 1000; i++) {
            double time = draw(hour);
            int64_t at = (int64_t)(start + time);
            assert_true(fabs((double)(clock_map_apply(map, at) - at) - offset - drift * time) <
                        1e4);
        }
        assert_true(clock_map_agrees(map, &clues));
        for (size_t i = 0; i < map->count; i++)
            map->knots[i].offset += 100000;
        assert_false(clock_map_agrees(map, &clues));
        free(map);
        vec_free(&clues);
    }
}

static void a_clock_with_no_clues_keeps_its_guess(void **state)
{
    (void)state;
    struct clock_map *map = clock_map_fit(&(clock_clues){0}, 77);
    assert_int_equal(clock_map_apply(map, 1000), 1077);
    free(map);
}

/* A million waits, of which about one in 500 is recorded, in patterns of any short period. */
static void thinned_waits_add_up_to_the_whole(void **state)
{
    (void)state;
    const uint64_t grain = 1 << 22;
    for (uint64_t period = 1; period <= 24; period++) {
        uint64_t group = (uint64_t)draw(1e14), truth = 0, estimate = 0;
        for (uint64_t sequence = 1; sequence <= 1000000; sequence++) {
            uint64_t wait = sequence % period ? 0 : 8000 * period;
            truth += wait;
            estimate += wait > event_threshold(group, sequence, grain) ? grain : 0;
        }
        assert_true(fabs((double)estimate / (double)truth - 1) < 0.02);
    }
}

static void the_map_agrees_with_an_array(void **state)
{
    (void)state;
    static bool present[3000];
    struct map map = {0};
    for (int i = 0; i < 200000; i++) {
        size_t index = (size_t)nrand48(seed) % COUNT_OF(present);
        uint64_t key = index << (index % 40) ^ index << 48;
        void *expected = present[index] ? &present[index] : NULL;
        assert_ptr_equal(map_find(&map, key), expected);
        if (present[index] || draw(1) < 0.2) {
            assert_ptr_equal(map_remove(&map, key), expected);
            present[index] = false;
        } else {
            present[index] = map_add(&map, key, &present[index]);
        }
    }
    assert_true(map.count > 1000);
    free(map.slots);
}

/* A recursion with a line in each frame, whose frames are 0 to DEPTH - 1, and then another root.
 * Many lines cost the same on both sides; the one that does not takes all the blame. */
static void the_excess_in_a_deep_recursion_is_found(void **state)
{
    (void)state;
    enum {
        DEPTH = 50000,
        OTHER_ROOT = 2 * DEPTH,
        COUNT = OTHER_ROOT + 2
    };
    struct db_context *contexts = alloc_zeroed(COUNT, sizeof *contexts);
    for (uint32_t frame = 0; frame < DEPTH; frame++) {
        uint32_t line = OTHER_ROOT - 1 - frame;
        contexts[frame] = (struct db_context){frame - 1, .end = line + 1};
        contexts[line] = (struct db_context){frame, .end = line + 1};
    }
    contexts[OTHER_ROOT] = (struct db_context){DATABASE_NONE, .end = COUNT};
    contexts[OTHER_ROOT + 1] = (struct db_context){OTHER_ROOT, .end = COUNT};
    struct excess excess;
    excess_init(&excess, contexts, COUNT);
    line_shares lines = {0};
    for (uint32_t slow = DEPTH + 7; slow < OTHER_ROOT; slow += 499, lines.count = 0) {
        excess_clear(&excess);
        for (uint32_t line = DEPTH; line < OTHER_ROOT; line += 100) {
            excess_add(&excess, line, 1e6, 1);
            excess_add(&excess, line, -1e6, 1);
        }
        excess_add(&excess, OTHER_ROOT + 1, -1e6, 1);
        excess_add(&excess, slow, 1e9, 1000);
        assert_int_equal(excess_distribute(&excess, &lines), slow);
        assert_int_equal(lines.count, 1);
        assert_true(lines.at[0].context == slow && lines.at[0].share == 1);
    }
    vec_free(&lines);
    excess_free(&excess);
    free(contexts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_drifting_clock_is_followed_through_one_sided_noise),
        cmocka_unit_test(a_clock_with_no_clues_keeps_its_guess),
        cmocka_unit_test(thinned_waits_add_up_to_the_whole),
        cmocka_unit_test(the_excess_in_a_deep_recursion_is_found),
        cmocka_unit_test(the_map_agrees_with_an_array),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
