/* SPDX-License-Identifier: BSD-3-Clause */
/* The timeline's picture of one made-up thread, and memory over time. */
#include <string.h>

#include "hpcview/model/calls.h"
#include "hpcview/model/levels.h"
#include "tests/unit/view_fixture.h"

#define MS UINT64_C(1000000)

struct scene {
    struct fixture fixture;
    struct profile profile;
    struct db_timeline timeline;
    VEC(struct db_sample) samples;
    struct error err;
};

static int set_up(void **state)
{
    struct scene *scene = *state = alloc_zeroed(1, sizeof *scene);
    struct fixture *fixture = &scene->fixture;
    fixture_process(fixture, 0);
    fixture_cost(fixture, "main|step|a|@3|+inner|:4", 0, 3);
    fixture_cost(fixture, "main|step|b|:7", 0, 4);
    fixture_cost(fixture, "main|step|b|MPI_Wait|poll|:8", 0, 1);
    fixture_cost(fixture, "<no activity>|:0", 0, 0);
    fixture_quality(fixture, "imported", "2.2", 0);
    profile_init(&scene->profile, fixture_finish(fixture), 0);
    fixture->db.quality.count = 0; /* until a test wants it */
    fixture->db.timelines.at = &scene->timeline;
    fixture->db.timelines.count = 1;
    return 0;
}

static int tear_down(void **state)
{
    struct scene *scene = *state;
    vec_free(&scene->samples);
    profile_free(&scene->profile);
    fixture_free(&scene->fixture);
    free(scene);
    return 0;
}

/* Worth a millisecond, on that function's first line. */
static void add_sample(struct scene *scene, uint64_t time_ns, const char *name, uint8_t metric)
{
    uint32_t line = fixture_find(&scene->fixture, name) + 1;
    vec_push(&scene->samples, (struct db_sample){time_ns, 0.001, line, .metric = metric});
    scene->timeline.extents[TIMELINE_SAMPLES].count = scene->samples.count;
    scene->fixture.db.timeline_records[TIMELINE_SAMPLES] = scene->samples.at;
}

/* The picture is each function's initial, or a dot, for each millisecond. */
static void assert_picture(struct scene *scene, uint32_t depth, bool marks_waiting,
                           const char *expected)
{
    const struct database *db = scene->profile.db;
    struct time_axis axis = {0, strlen(expected) * MS, strlen(expected)};
    struct shading shading;
    uint32_t pixels[32];
    char picture[33] = "";
    shading_init(&shading, &scene->profile, depth, marks_waiting);
    assert_int_equal(lanes_paint_samples(pixels, &shading, 0, axis, &scene->err), 0);
    for (size_t i = 0; i < axis.columns; i++)
        picture[i] =
            pixels[i] == DATABASE_NONE
                ? '.'
                : *database_text(db, context_scope(db, shading.shades.at[pixels[i]].context)->name);
    shading_free(&shading);
    assert_string_equal(picture, expected);
}

static void a_pixel_shows_the_function_at_its_depth_and_sleep_is_a_gap(void **state)
{
    struct scene *scene = *state;
    add_sample(scene, 1 * MS, "inner", 0);
    add_sample(scene, 3 * MS, "b", 0);
    add_sample(scene, 3 * MS + 1, "inner", 1);
    add_sample(scene, 4 * MS, "poll", 0);
    add_sample(scene, 10 * MS, "inner", 0);
    add_sample(scene, 11 * MS, "<no activity>", 0);
    assert_picture(scene, 1, false, "mmmm.....m..");
    assert_picture(scene, 1, true, "mmmM.....m..");
    assert_picture(scene, 3, false, "abbb.....a..");
    assert_picture(scene, 99, false, "ibbp.....i..");
    assert_picture(scene, 99, true, "ibbM.....i..");
    assert_picture(scene, 0, false, "abbb.....a.."); /* where the work parts */

    thread_list lanes = lanes_find(scene->profile.db, false);
    uint32_t metric;
    assert_int_equal(lanes_choose_metric(&metric, scene->profile.db, &lanes, 1, &scene->err), 0);
    assert_int_equal(metric, 1);
    scene->samples.at[2].metric = 0;
    assert_int_equal(lanes_choose_metric(&metric, scene->profile.db, &lanes, 1, &scene->err), 0);
    assert_int_equal(metric, 0);
    vec_free(&lanes);
}

static void an_imported_record_holds_until_the_next(void **state)
{
    struct scene *scene = *state;
    scene->fixture.db.quality.count = 1;
    add_sample(scene, 1 * MS, "b", 0);
    add_sample(scene, 7 * MS, "<no activity>", 0);
    add_sample(scene, 9 * MS, "inner", 0);
    add_sample(scene, 10 * MS, "inner", 0);
    assert_picture(scene, 3, true, ".bbbbbb..a..");
}

static void rows_hold_the_ends_the_pinned_lane_and_every_thread_number(void **state)
{
    (void)state;
    uint32_t lanes[4000];
    for (uint32_t i = 0; i < COUNT_OF(lanes); i++)
        lanes[i] = i;
    uint32_t *rows = lanes_of_rows(lanes, COUNT_OF(lanes), 100, 1234), numbers = 0;
    assert_true(rows[0] == 0 && rows[30] == 1234 && rows[99] == 3999);
    for (size_t i = 0; i < 100; i++) {
        assert_int_equal(rows[i] / 40, i);
        numbers |= 1u << rows[i] % 8;
    }
    assert_int_equal(numbers, 0xff);
    uint32_t *closer = lanes_of_rows(lanes, COUNT_OF(lanes) / 2, 100, 1234);
    for (size_t i = 1; i < 49; i++)
        assert_true(rows[i] == closer[2 * i] || rows[i] == closer[2 * i + 1]);
    free(closer);
    free(rows);
}

static void a_caller_is_one_bar_over_its_callees(void **state)
{
    struct scene *scene = *state;
    for (uint64_t i = 1; i <= 9; i++)
        add_sample(scene, i * MS, i <= 4 ? "inner" : i <= 8 ? "b" : "poll", 0);
    struct shading shading;
    struct calls calls;
    shading_init(&shading, &scene->profile, 3, true);
    assert_int_equal(
        calls_find(&calls, &shading, 0, (struct time_axis){0, 10 * MS, 10}, &scene->err), 0);
    const uint32_t heights[] = {4, 4, 4, 4, 3, 3, 3, 3, 5, 0};
    assert_memory_equal(calls.heights, heights, sizeof heights);
    char bars[64] = "", *end = bars;
    for (const struct call_bar *bar = calls.bars.at; bar < calls.bars.at + calls.bars.count;
         bar++) {
        const struct database *db = scene->profile.db;
        end += sprintf(end, "%c%u%u%s ", *database_text(db, context_scope(db, bar->frame)->name),
                       bar->start, bar->end, bar->shade == DATABASE_NONE ? "" : "*");
    }
    assert_string_equal(bars, "i04* a04* b49* s09 m09 ");
    calls_free(&calls);
    shading_free(&shading);
}

/* A vote in each pixel would give the lesser function no area at all. */
static void area_follows_time_and_the_pointer_finds_what_is_drawn(void **state)
{
    struct scene *scene = *state;
    unsigned seed = 3;
    for (uint64_t i = 1; i <= 50000; i++)
        add_sample(scene, i * MS, rand_r(&seed) % 10 < 3 ? "inner" : "b", i % 20 == 7);
    struct shading shading;
    shading_init(&shading, &scene->profile, 3, true);
    for (uint64_t length_ms = 50000; length_ms > 5; length_ms /= 7) {
        uint32_t pixels[2000];
        struct time_axis axis = {7 * MS, length_ms * MS, COUNT_OF(pixels)};
        size_t lesser = 0;
        assert_int_equal(lanes_paint_samples(pixels, &shading, 0, axis, &scene->err), 0);
        for (size_t i = 0, at = 0; i < axis.columns; i++) {
            uint64_t time_ns = axis_time_ns(axis, (double)i + 0.5);
            while (scene->samples.at[at].time_ns < time_ns || scene->samples.at[at].metric)
                at++;
            uint32_t line;
            assert_int_equal(lanes_line_at(&line, &scene->profile, 0, time_ns, &scene->err), 0);
            assert_int_equal(line, scene->samples.at[at].context);
            assert_int_equal(pixels[i], shading.of_context[line]);
            lesser += pixels[i] == 1;
        }
        if (length_ms > 5000)
            assert_in_range(lesser, 520, 680);
    }
    shading_free(&shading);
}

static void intervals_nest_and_hide_behind_earlier_ones(void **state)
{
    struct scene *scene = *state;
    const struct db_slice slices[] = {
        {1 * MS, 4 * MS, .name = 1, .parent = DATABASE_NONE},
        {2 * MS, 1 * MS, .name = 2, .parent = 0, .depth = 1},
        {3 * MS + 1, 10, .name = 2, .parent = 0, .depth = 1},
        {4 * MS, 0, .name = 3, .parent = 0, .depth = 1},
        {6 * MS, SLICE_OPEN, .name = 1, .parent = DATABASE_NONE},
    };
    scene->timeline.extents[TIMELINE_SLICES].count = COUNT_OF(slices);
    scene->fixture.db.timeline_records[TIMELINE_SLICES] = slices;
    const struct database *db = scene->profile.db;
    interval_names names = {0};
    assert_int_equal(lanes_name_intervals(&names, db, &scene->err), 0);
    assert_int_equal(names.count, 2);
    const uint32_t none = DATABASE_NONE, outer[] = {none, 0, 0, 0, 0, none, 0, 0};
    const uint32_t inner[] = {none, 0, 1, 0, 0, none, 0, 0}, visible[] = {0, 1, 3, 4};
    uint32_t pixels[8];
    struct time_axis axis = {0, 8 * MS, 8};
    assert_int_equal(lanes_paint_intervals(pixels, &names, db, 0, axis, 1, &scene->err), 0);
    assert_memory_equal(pixels, outer, sizeof pixels);
    assert_int_equal(lanes_paint_intervals(pixels, &names, db, 0, axis, 9, &scene->err), 0);
    assert_memory_equal(pixels, inner, sizeof pixels);
    slice_list list = lanes_visible_slices((db_slices){slices, COUNT_OF(slices)}, axis);
    assert_int_equal(list.count, COUNT_OF(visible));
    assert_memory_equal(list.at, visible, sizeof visible);
    vec_free(&list);
    intern_free(&names);
}

static void memory_keeps_its_peaks_and_ends_with_its_process(void **state)
{
    struct scene *scene = *state;
    const union db_cell points[][4] = {{CELL(0), CELL(600 * MS), CELL(10), CELL(10)},
                                       {CELL(0), CELL(1200 * MS), CELL(20), CELL(90)}};
    fixture_table(&scene->fixture, TABLE_DATA_LIVE, points[0], 8);
    struct spread *levels =
        levels_over_time(scene->profile.db, LEVEL_ALLOCATED, (struct time_axis){0, 3000 * MS, 6});
    const double expected[] = {0, 10, 90, 20, 20, 0};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_true(levels[i].most == expected[i] && levels[i].count == (expected[i] > 0));
    free(levels);
}

static void a_table_splits_into_its_groups(void **state)
{
    (void)state;
    VEC(union db_cell) cells = {0};
    for (int size = 1; size < 40; size++)
        for (int row = 0; row < size; row++)
            vec_push(&cells, CELL(size));
    struct table_rows rest = {cells.at, cells.count, 1};
    for (size_t size = 1; size < 40; size++)
        assert_int_equal(table_take_group(&rest, 0).count, size);
    assert_int_equal(rest.count, 0);
    vec_free(&cells);
}

#define SCENE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_pixel_shows_the_function_at_its_depth_and_sleep_is_a_gap),
        SCENE_TEST(an_imported_record_holds_until_the_next),
        cmocka_unit_test(rows_hold_the_ends_the_pinned_lane_and_every_thread_number),
        SCENE_TEST(a_caller_is_one_bar_over_its_callees),
        SCENE_TEST(area_follows_time_and_the_pointer_finds_what_is_drawn),
        SCENE_TEST(intervals_nest_and_hide_behind_earlier_ones),
        SCENE_TEST(memory_keeps_its_peaks_and_ends_with_its_process),
        cmocka_unit_test(a_table_splits_into_its_groups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
