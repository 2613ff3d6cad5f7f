/* SPDX-License-Identifier: BSD-3-Clause */
/* report_test.c - the report on runs that are hard to stage: many ranks, odd endings, long names.
 */
#include "tests/unit/view_fixture.h"

#include <signal.h>
#include <string.h>

#include "hpcview/findings/efficiency.h"
#include "hpcview/findings/findings.h"
#include "hpcview/label.h"
#include "hpcview/report/report.h"
#include "lib/measurement/openmp_format.h"

/* Checks the width of every line, and frees the fixture. */
static char *report(struct fixture *fixture, uint32_t metric)
{
    struct profile profile;
    profile_init(&profile, fixture_finish(fixture), metric);
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    report_print(out, &profile, PAGE_TEXT);
    fclose(out);
    profile_free(&profile);
    fixture_free(fixture);
    char *copy = alloc_text(text);
    for (char *rest = copy; rest;) {
        const char *line = strsep(&rest, "\n");
        if (label_width(line) > PAGE_WIDTH)
            fail_msg("too wide: %s", line);
    }
    free(copy);
    return text;
}

static void troubled_ranks_come_before_any_number(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    fixture_quality(&fixture, "missing_ranks", "64-65", 0);
    fixture.db.world_size = 66;
    for (int rank = 0; rank < 64; rank++) {
        fixture_process(&fixture, rank);
        fixture_quality(&fixture, "ended", rank == 9 ? "unfinished" : "signalled", 0);
        fixture_quality(&fixture, "end_code", "", rank == 9 ? 0 : SIGTERM);
        fixture_quality(&fixture, "ignored_bytes", "", rank % 2 ? 0 : 10);
        const char *waiting = rank % 2 ? "main|PMPI_Barrier|poll|:3" : "main|PMPI_Barrier|:4";
        fixture_cost(&fixture, rank == 5 ? "main|solve|@7|:8" : waiting, 0, 1);
    }
    char *text = report(&fixture, 0);
    assert_holds(text, "98.4% is inside MPI, communicating or waiting; the most in PMPI_Barrier");
    assert_null(strstr(strstr(text, "Hot path"), "  poll"));
    *strstr(text, " elapsed") = '\0';
    assert_null(strchr(text, '%'));
    assert_holds(text, "ranks 64-65: missing");
    assert_holds(text, "ranks 0-8, 10-63: killed by SIGTERM");
    assert_holds(text, "rank 9: unfinished");
    assert_holds(text, "ranks 0, 2, 4, 6, 8, 10, 12, 14 and 24 more: measurement file cut short");
    assert_holds(text, "  rank 5                 main > solve\n"
                       "  ranks 0-4, 6-63        main > PMPI_Barrier\n");
    free(text);
}

static void a_flat_profile_still_names_its_hottest_functions(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    fixture_process(&fixture, 0);
    fixture_cost(&fixture, "main|:1", 0, 30);
    for (int i = 0; i < 1000; i++)
        fixture_cost(&fixture, label_format("main|stage%d|:1", i).text, 0, i == 77 ? 2 : 1);
    char *text = report(&fixture, 0);
    assert_holds(text, "stage77");
    free(text);
}

static void waiting_for_locks_is_no_communication(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    for (int rank = 0; rank < 2; rank++) {
        fixture_process(&fixture, rank);
        fixture.processes.at[rank].elapsed_ns = 10000000000;
        fixture_quality(&fixture, QUALITY_OMP_THREADS, "", 2);
        fixture_cost(&fixture, "main|MPI_Send|:1", 0, 0.01);
        fixture_cost(&fixture, "main|<omp mutex wait>|:0", 1, 9);
    }
    uint32_t lock_wait = strtab_add(&fixture.strings, METRIC_LOCK_WAIT);
    const struct database *db = fixture_finish(&fixture);
    fixture.metrics[1].name = lock_wait;
    const union db_cell ranks[] = {CELL(0),       CELL(0),         CELL_REAL(10), CELL_REAL(0.01),
                                   CELL_REAL(0),  CELL_REAL(0),    CELL(1),       CELL(1),
                                   CELL_REAL(10), CELL_REAL(0.01), CELL_REAL(0),  CELL_REAL(0)};
    const union db_cell call[] = {CELL(0),     CELL(0), CELL(0),
                                  CELL(1),     CELL(8), CELL(fixture_find(&fixture, "MPI_Send")),
                                  CELL(0),     CELL(1), CELL_REAL(0.02),
                                  CELL_REAL(0)};
    fixture_table(&fixture, TABLE_MPI_RANK, ranks, COUNT_OF(ranks));
    fixture_table(&fixture, TABLE_MPI_CALL, call, COUNT_OF(call));
    struct efficiency run;
    assert_true(efficiency_find(&run, db) && run.communication < 0.6 && run.transfer < 0.01);
    struct profile profile;
    profile_init(&profile, db, 0);
    findings list = {0};
    find_mpi_faults(&list, &profile);
    assert_int_equal(list.count, 0);
    profile_free(&profile);
    fixture_free(&fixture);
}

static void helpers_do_not_distort_the_spread(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    for (int rank = 0; rank < 2; rank++) {
        fixture_process(&fixture, rank);
        fixture_cost(&fixture, "main|work|:2", 0, rank ? 3 : 1);
        fixture_cost(&fixture, "main|spin|:2", 0, rank ? 1 : 3);
        fixture_thread(&fixture);
        fixture_cost(&fixture, "<thread root>|progress|:2", 0, 0.01);
        fixture_thread(&fixture);
        fixture_cost(&fixture, "<thread root>|work|:2", 0, 2);
    }
    fixture_process(&fixture, -1);
    fixture_quality(&fixture, "ended", "signalled", 0);
    fixture_cost(&fixture, "main|shell|:2", 0, 0.03);
    char *text = report(&fixture, 0);
    assert_null(strstr(text, "Warning"));
    assert_holds(text, "2 ranks                          6.01 s   6.01 s");
    assert_holds(
        text,
        "  in work                        4.00 s   3.00 s rank 0               5.00 s rank 1");
    assert_holds(text, "4 busy threads                   3.00 s   2.00 s rank 0 thread 2");
    assert_holds(text, "1 other process");
    free(text);
}

static void gaps_in_the_data_are_stated(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    fixture_quality(&fixture, "module_changed", "/lib/libm.so.6", 0);
    fixture_process(&fixture, 0);
    fixture_quality(&fixture, "samples", "", 40000);
    fixture_quality(&fixture, "partial_no_rule", "", 1);
    fixture_quality(&fixture, "cpu_user_seconds", "", 4);
    fixture_quality(&fixture, "overhead_ns", "", 2e7);
    fixture_quality(&fixture, "threads_tick_only", "", 2);
    fixture_cost(&fixture, "main|<unknown procedure> 0x10 [libm.so.6]|:0", 0, 3);
    fixture_cost(&fixture, "<signal blocked>|:0", 0, 1);
    char *text = report(&fixture, 0);
    assert_holds(text, "400 samples at 100 per CPU second (200 asked for)");
    assert_holds(text, "99.9% of call stacks");
    assert_holds(text, "0.50% of the CPU time");
    assert_holds(text, "75.0% is in code with no name");
    assert_holds(text, "25.0% is <signal blocked>");
    assert_holds(text, "2 threads had no access to perf");
    assert_holds(text, "has changed since the run: libm.so.6");
    free(text);
}

static void an_empty_profile_has_a_warning_and_no_tables(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    fixture_process(&fixture, 0);
    char *text = report(&fixture, 1);
    assert_holds(text, "only 5 samples, too few");
    assert_null(strstr(text, "Hot"));
    free(text);
}

static void a_busy_profile_fits_one_screen(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    char name[3000] = "Solver<";
    memset(name + strlen(name), 'x', 2000);
    unsigned seed = 1;
    for (int rank = 0; rank < 1000; rank++) {
        fixture_process(&fixture, rank);
        char *tail = fixture_random_path(&seed);
        char *path = alloc_format("a|b|c|d|e|f|%s|@4|%s>::step%d|@2|%s", name + 7, name,
                                  rank % 3 ? 0 : rank % 20, rank % 3 ? ":3" : tail);
        fixture_cost(&fixture, path, 0, 1000);
        free(path);
        free(tail);
    }
    char *text = report(&fixture, 0);
    int lines = 0;
    for (const char *at = text; *at; at++)
        lines += *at == '\n';
    assert_in_range(lines, 30, 48);
    assert_holds(text, "Solver<..>::step0");
    assert_holds(text, "more calls)");
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(troubled_ranks_come_before_any_number),
        cmocka_unit_test(a_flat_profile_still_names_its_hottest_functions),
        cmocka_unit_test(waiting_for_locks_is_no_communication),
        cmocka_unit_test(helpers_do_not_distort_the_spread),
        cmocka_unit_test(gaps_in_the_data_are_stated),
        cmocka_unit_test(an_empty_profile_has_a_warning_and_no_tables),
        cmocka_unit_test(a_busy_profile_fits_one_screen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
