/* SPDX-License-Identifier: BSD-3-Clause */
/* Costs across ranks and threads, the matrix of messages, and threads on their hosts. */
#include <math.h>

#include "hpcview/model/distribution.h"
#include "hpcview/model/hosts.h"
#include "hpcview/model/traffic.h"
#include "tests/unit/view_fixture.h"

#define PERIOD 0.005

struct subject {
    struct fixture fixture;
    struct profile profile;
    struct holders holders;
    struct distribution result;
};

static void finish(struct subject *subject, enum holder_kind kind)
{
    profile_init(&subject->profile, fixture_finish(&subject->fixture), 0);
    subject->fixture.metrics[0].samples = (uint64_t)(subject->profile.total / PERIOD);
    holders_find(&subject->holders, &subject->profile, 0, kind);
}

static const struct distribution *distribute(struct subject *subject, struct piece piece)
{
    distribution_free(&subject->result);
    distribution_make(&subject->result, &subject->profile, &subject->holders, piece);
    return &subject->result;
}

static void end(struct subject *subject)
{
    distribution_free(&subject->result);
    holders_free(&subject->holders);
    profile_free(&subject->profile);
    fixture_free(&subject->fixture);
}

/* Each rank spins in MPI for the rest of 20 s. */
static void add_rank(struct fixture *fixture, double work)
{
    fixture_process(fixture, (int32_t)fixture->processes.count);
    fixture_cost(fixture, "main|solve|:5", 0, work);
    fixture_cost(fixture, "main|MPI_Barrier|poll|:9", 0, 20 - work);
}

static void the_late_rank_stands_out_in_work_but_not_in_the_total(void **state)
{
    (void)state;
    struct subject subject = {0};
    for (int rank = 0; rank < 4; rank++)
        add_rank(&subject.fixture, rank == 2 ? 16 : 8 + rank / 8.0);
    finish(&subject, HOLDERS_RANKS);
    const struct distribution *result = distribute(&subject, (struct piece){.kind = PIECE_WORK});
    assert_int_equal(result->high_count, 1);
    assert_int_equal(result->low_count, 0);
    assert_int_equal(result->by_cost[0].holder, 2);
    assert_true(result->median == 8.25);

    uint32_t barrier = fixture_find(&subject.fixture, "MPI_Barrier");
    result = distribute(&subject, (struct piece){PIECE_CONTEXT, barrier, false});
    assert_int_equal(result->high_count, 0);
    assert_int_equal(result->low_count, 1);
    assert_true(result->spread.least == 4);
    assert_true(distribute(&subject, (struct piece){PIECE_CONTEXT, barrier, true})->spread.sum ==
                0);

    result = distribute(&subject, (struct piece){.kind = PIECE_ALL});
    assert_int_equal(result->high_count + result->low_count, 0);
    struct histogram histogram = distribution_histogram(result);
    assert_int_equal(histogram.holders[(size_t)((20 - histogram.start) / histogram.step)], 4);
    end(&subject);
}

static void sampling_alone_makes_no_outlier_among_many(void **state)
{
    (void)state;
    struct subject subject = {0};
    unsigned seed = 1;
    for (int rank = 0; rank < 5000; rank++) {
        int hits = rank == 4321 ? 100 : 0;
        for (int sample = 0; sample < 200; sample++)
            hits += rand_r(&seed) % 10 == 0;
        add_rank(&subject.fixture, hits * PERIOD);
    }
    finish(&subject, HOLDERS_RANKS);
    const struct distribution *result = distribute(&subject, (struct piece){.kind = PIECE_WORK});
    assert_int_equal(result->high_count + result->low_count, 1);

    struct spread columns[7];
    distribution_columns(columns, COUNT_OF(columns), result->by_number, result->count);
    assert_int_equal(columns[6].most_at, 4321);
    struct histogram histogram = distribution_histogram(result);
    size_t in_columns = 0, in_bins = 0;
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        in_columns += columns[i].count;
    for (size_t i = 0; i < histogram.count; i++)
        in_bins += histogram.holders[i];
    assert_int_equal(in_columns, 5000);
    assert_int_equal(in_bins, 5000);
    assert_int_equal(histogram.holders[histogram.count - 1], 1);
    end(&subject);
}

static void wall_time_is_without_the_threads_that_only_slept(void **state)
{
    (void)state;
    struct subject subject = {0};
    struct fixture *fixture = &subject.fixture;
    add_rank(fixture, 5);
    fixture_thread(fixture);
    fixture_cost(fixture, "helper|poll|:3", 0, 20);
    fixture_cost(fixture, "helper|poll|:3", 1, 20);
    uint32_t wall = strtab_add(&fixture->strings, "realtime");
    uint32_t blocked = strtab_add(&fixture->strings, "blocktime");
    profile_init(&subject.profile, fixture_finish(fixture), 0);
    fixture->metrics[0].name = wall;
    fixture->metrics[1].name = blocked;
    holders_find(&subject.holders, &subject.profile, 0, HOLDERS_RANKS);
    assert_int_equal(subject.holders.left_out, 1);
    assert_true(distribute(&subject, (struct piece){.kind = PIECE_WORK})->spread.sum == 5);
    end(&subject);
}

static void add_random_threads(struct fixture *fixture)
{
    unsigned seed = 7;
    for (int thread = 0; thread < 12; thread++) {
        thread % 3 ? fixture_thread(fixture) : fixture_process(fixture, thread / 3);
        for (int i = 0; i < (thread == 4 ? 0 : 60); i++) {
            char *path = fixture_random_path(&seed);
            fixture_cost(fixture, path, 0, 1 + rand_r(&seed) % 9);
            free(path);
        }
    }
}

static void pieces_sum_to_the_trees_rows_and_agree_with_the_report(void **state)
{
    (void)state;
    struct subject subject = {0};
    add_random_threads(&subject.fixture);
    finish(&subject, HOLDERS_BUSY_THREADS);
    const struct profile *profile = &subject.profile;
    assert_int_equal(subject.holders.left_out, 1);
    for (uint32_t context = 0; context < profile->db->contexts.count; context += 7) {
        struct piece piece = {PIECE_CONTEXT, context, false};
        assert_true(distribute(&subject, piece)->spread.sum == profile->inclusive[context]);
        piece.is_self = true;
        assert_true(distribute(&subject, piece)->spread.sum == profile->self[context]);
    }
    hot_spots functions = profile_functions(profile);
    struct spread spreads[5];
    distribution_of_functions(spreads, profile, &subject.holders, functions.at, COUNT_OF(spreads));

    for (size_t i = 0; i < COUNT_OF(spreads); i++) {
        struct spread reported = spreads[i];
        struct piece piece = {PIECE_EVERYWHERE, functions.at[i].context, true};
        assert_true(reported.sum == functions.at[i].cost.self);
        assert_memory_equal(&distribute(&subject, piece)->spread, &reported, sizeof reported);
        piece.is_self = false;
        assert_true(distribute(&subject, piece)->spread.sum == functions.at[i].cost.inclusive);
    }
    vec_free(&functions);
    end(&subject);
}

static void a_function_has_no_share_of_what_it_ran_while_waiting(void **state)
{
    (void)state;
    struct subject subject = {0};
    fixture_process(&subject.fixture, 0);
    fixture_cost(&subject.fixture, "main|poll|:5", 0, 3);
    fixture_cost(&subject.fixture, "main|<omp barrier>|poll|:5", 0, 7);
    finish(&subject, HOLDERS_RANKS);
    hot_spots functions = profile_functions(&subject.profile);
    struct spread spread;
    distribution_of_functions(&spread, &subject.profile, &subject.holders, functions.at, 1);
    assert_true(functions.at[0].cost.self == 3 && spread.sum == 3);
    vec_free(&functions);
    end(&subject);
}

static void the_matrix_groups_ranks_and_keeps_to_its_window(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    add_rank(&fixture, 1);
    const struct database *db = fixture_finish(&fixture);
    union db_cell ring[100][4];
    for (int rank = 0; rank < 100; rank++) {
        ring[rank][0] = CELL(rank), ring[rank][1] = CELL((rank + 1) % 100);
        ring[rank][2] = CELL(2), ring[rank][3] = CELL(rank == 41 ? 999 : 10);
    }
    fixture_table(&fixture, TABLE_MESSAGE, ring[0], 400);
    fixture_table(&fixture, TABLE_MESSAGE_SIZE,
                  (union db_cell[]){CELL(41), CELL(256), CELL(511), CELL(2), CELL(999)}, 5);
    struct traffic_matrix matrix;
    traffic_make(&matrix, db, (struct traffic_window){0, 0, 100}, 8);
    assert_int_equal(matrix.ranks_per_cell, 13);
    assert_int_equal(matrix.side, 8);
    assert_true(matrix.cells[0].bytes == 120 && matrix.cells[1].bytes == 10);
    assert_true(matrix.cells[7 * 8].messages == 2 && matrix.total.messages == 200);
    assert_int_equal(matrix.heaviest[0].destination, 42);
    assert_true(matrix.sizes[9].bytes == 999);
    free(matrix.cells);

    traffic_make(&matrix, db, (struct traffic_window){50, 52, 4}, 8);
    assert_int_equal(matrix.pair_count, 3);
    assert_true(matrix.cells[1 * 4 + 0].bytes == 10 && matrix.sizes[9].bytes == 0);
    free(matrix.cells);
    fixture_free(&fixture);
}

static void a_thread_sits_on_the_cpus_of_its_binding(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    add_rank(&fixture, 1);
    uint32_t list = strtab_add(&fixture.strings, "1,4-5"), host = fixture.processes.at[0].host;
    const struct database *db = fixture_finish(&fixture);
    union db_cell cpus[4][6] = {0}, none = CELL(CELL_NULL);
    for (int i = 0; i < 4; i++) /* a core's second hardware thread has a far number */
        cpus[i][1] = CELL(i / 2 + i % 2 * 4), cpus[i][2] = CELL(i / 2);
    fixture_table(&fixture, TABLE_CPU, cpus[0], 24);
    fixture_table(&fixture, TABLE_HOST, (union db_cell[]){CELL(host), CELL(0), none, none}, 4);
    fixture_table(&fixture, TABLE_PLACEMENT,
                  (union db_cell[]){CELL(0), CELL(list), none, none, CELL_REAL(3), CELL_REAL(1),
                                    CELL(9), CELL(2)},
                  8);
    host_summaries hosts = hosts_find(db);
    assert_true(hosts.count == 1 && hosts.at[0].name == host && hosts.at[0].queued_seconds == 1);
    struct host_map map;
    assert_int_equal(host_map_make(&map, db, host, 10, &(struct error){0}), 0);
    assert_int_equal(map.cpus.count, 4);
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(map.seats[i].is_bound, i > 0);
    host_map_free(&map);
    vec_free(&hosts);
    fixture_free(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_late_rank_stands_out_in_work_but_not_in_the_total),
        cmocka_unit_test(sampling_alone_makes_no_outlier_among_many),
        cmocka_unit_test(wall_time_is_without_the_threads_that_only_slept),
        cmocka_unit_test(pieces_sum_to_the_trees_rows_and_agree_with_the_report),
        cmocka_unit_test(a_function_has_no_share_of_what_it_ran_while_waiting),
        cmocka_unit_test(the_matrix_groups_ranks_and_keeps_to_its_window),
        cmocka_unit_test(a_thread_sits_on_the_cpus_of_its_binding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
