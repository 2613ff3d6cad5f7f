/* SPDX-License-Identifier: BSD-3-Clause */
/* What the exports share: totals survive any timeline, and ids are never alike. */
#include <math.h>

#include "hpcview/export/costs.h"
#include "hpcview/export/tracks.h"
#include "lib/database/format.h"
#include "tests/unit/view_fixture.h"

enum {
    THREADS = 3,
    PATHS = 40,
    TRIALS = 50
};

struct run {
    struct fixture fixture;
    struct db_timeline timelines[THREADS];
    _Atomic bool is_checked[THREADS][TIMELINE_KINDS];
    struct database_files files;
    VEC(struct db_sample) samples;
};

/* Some lines get no sample, and the weights do not add up to the costs. */
static void make_timeline(struct run *run, size_t thread, unsigned *seed)
{
    const struct database *db = &run->fixture.db;
    size_t first = run->samples.count;
    for (size_t i = 0; i < db->threads.at[thread].value_count; i++) {
        const struct db_value *value = &db->values.at[db->threads.at[thread].first_value + i];
        for (int left = rand_r(seed) % 3; context_scope(db, value->context)->module && left; left--)
            vec_push(&run->samples,
                     (struct db_sample){run->samples.count, 0.001 * (1 + rand_r(seed) % 9),
                                        value->context, .metric = value->metric});
    }
    run->timelines[thread].extents[TIMELINE_SAMPLES] =
        (struct db_extent){first, run->samples.count - first, 0};
    run->is_checked[thread][TIMELINE_SAMPLES] = true;
}

static const struct database *make_run(struct run *run, bool is_thinned, unsigned *seed)
{
    for (int thread = 0; thread < THREADS; thread++) {
        fixture_process(&run->fixture, thread);
        fixture_cost(&run->fixture, "<unsampled>|:0", 0, 0.25);
        for (int i = 0; i < PATHS; i++) {
            char *path = fixture_random_path(seed);
            fixture_cost(&run->fixture, path, i % 4 == 0, rand_r(seed) / 7e9);
            free(path);
        }
    }
    fixture_finish(&run->fixture);
    struct database *db = &run->fixture.db;
    for (size_t thread = 0; thread < THREADS; thread++) {
        make_timeline(run, thread, seed);
        run->timelines[thread].is_thinned = is_thinned;
    }
    run->files.is_checked = run->is_checked;
    db->files = &run->files;
    db->timelines.at = run->timelines;
    db->timelines.count = THREADS;
    db->timeline_records[TIMELINE_SAMPLES] = run->samples.at;
    return db;
}

static void check_thread(struct costs *costs, uint32_t thread, bool is_thinned)
{
    const struct paths *paths = costs->paths;
    const struct database *db = paths->profile->db;
    double *left = alloc_zeroed(paths->stacks.count, sizeof *left), total = 0;
    for (size_t i = 0; i < db->threads.at[thread].value_count; i++) {
        const struct db_value *value = &db->values.at[db->threads.at[thread].first_value + i];
        if (value->metric == costs->metric) {
            left[paths->stack_of[value->context]] += value->value * 1e9;
            total += value->value * 1e9;
        }
    }
    assert_int_equal(costs_read_timeline(costs, thread, &(struct error){0}), 0);
    for (size_t i = 0; i < costs->list.count; i++) {
        const struct cost *cost = &costs->list.at[i];
        assert_true(!i || cost[-1].time_ns <= cost->time_ns);
        left[cost->stack] -= (double)cost->amount;
        total -= (double)cost->amount;
    }
    assert_true(fabs(total) <= 1);
    for (size_t stack = 0; !is_thinned && !paths->has_lines && stack < paths->stacks.count; stack++)
        assert_true(fabs(left[stack]) <= PATHS);
    /* A thinned timeline stands for the lines that it missed, so only the placeholder has no time.
     */
    if (is_thinned) {
        assert_int_equal(costs->list.count, costs->timed_count + 1);
        assert_in_range(costs->list.at[costs->timed_count].amount, 249999999, 250000001);
    }
    free(left);
}

static void totals_survive_any_timeline(void **state)
{
    (void)state;
    unsigned seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        bool is_thinned = trial % 2;
        struct run run = {0};
        struct profile profile;
        struct paths paths;
        struct costs costs;
        profile_init(&profile, make_run(&run, is_thinned, &seed), 0);
        paths_init(&paths, &profile, trial % 4 < 2);
        costs_init(&costs, &paths, 0);
        for (uint32_t thread = 0; thread < THREADS; thread++)
            check_thread(&costs, thread, is_thinned);
        costs_read_sums(&costs, DATABASE_NONE);
        assert_true(fabs((double)costs.total - profile.total * 1e9) <= 1);
        costs_free(&costs);
        paths_free(&paths);
        profile_free(&profile);
        vec_free(&run.samples);
        fixture_free(&run.fixture);
    }
}

static void ids_that_two_nodes_share_are_told_apart(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    for (int rank = 0; rank < 2; rank++) {
        fixture_process(&fixture, rank);
        fixture_thread(&fixture);
        fixture.processes.at[rank].pid = 7;
        fixture.threads.at[2 * rank + 1].tid = 8;
    }
    struct track_ids ids = track_ids_make(fixture_finish(&fixture));
    assert_int_equal(ids.pids[0], 7);
    assert_int_equal(ids.tids[1], 8);
    assert_int_equal(ids.tids[2], ids.pids[1]);
    for (int i = 0; i < 4; i++)
        for (int other = 0; other < i; other++)
            assert_int_not_equal(ids.tids[i], ids.tids[other]);
    track_ids_free(&ids);
    fixture_free(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_survive_any_timeline),
        cmocka_unit_test(ids_that_two_nodes_share_are_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
