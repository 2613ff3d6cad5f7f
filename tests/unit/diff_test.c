/* SPDX-License-Identifier: BSD-3-Clause */
/* Comparisons of made-up runs: simulated sampling for the error rates, exact costs for the rest. */
#include <math.h>

#include "hpcview/diff/diff.h"
#include "hpcview/model/change_tree.h"
#include "hpcview/model/noise.h"
#include "hpcview/model/workers.h"
#include "lib/database/import/import.h"
#include "lib/database/timeline.h"
#include "tests/unit/view_fixture.h"

enum {
    MOST_RUNS = 5,
    FUNCTIONS = 30,
    TRIALS = 200,
    CPUTIME = 0,
    WAITING = 1,
};

#define PERIOD 0.005

struct study {
    struct fixture fixtures[SIDE_COUNT][MOST_RUNS];
    struct compared_run runs[SIDE_COUNT][MOST_RUNS];
    size_t counts[SIDE_COUNT];
    struct comparison result;
};

static struct fixture *add_run(struct study *study, enum side side)
{
    struct fixture *fixture = &study->fixtures[side][study->counts[side]++];
    fixture_process(fixture, 0);
    return fixture;
}

static void spend(struct fixture *fixture, const char *path, double seconds)
{
    fixture_cost(fixture, path, CPUTIME, seconds);
}

static void set_elapsed(struct fixture *fixture, double seconds)
{
    for (size_t p = 0; p < fixture->processes.count; p++)
        fixture->processes.at[p].elapsed_ns = (uint64_t)(seconds * 1e9);
}

/* The fixture's second metric becomes `waiting`. */
static void finish(struct study *study, const char *waiting)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < study->counts[side]; i++) {
            struct fixture *fixture = &study->fixtures[side][i];
            uint32_t name = strtab_add(&fixture->strings, waiting);
            study->runs[side][i] = (struct compared_run){"run", fixture_finish(fixture)};
            fixture->metrics[WAITING].name = name;
            fixture->metrics[CPUTIME].samples = 1000000; /* so that the rate sets their worth */
        }
}

static const struct comparison *compare(struct study *study, enum scaling scaling, double gate)
{
    struct comparison_request request = {
        .runs = {{study->runs[0], study->counts[0]}, {study->runs[1], study->counts[1]}},
        .scaling = scaling,
        .threshold = COMPARISON_DEFAULT_THRESHOLD,
        .fail_above = gate};
    struct error err;
    comparison_free(&study->result);
    if (comparison_make(&study->result, &request, &err) < 0)
        fail_msg("%s", err.text);
    return &study->result;
}

static void study_free(struct study *study)
{
    comparison_free(&study->result);
    for (int side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < study->counts[side]; i++)
            fixture_free(&study->fixtures[side][i]);
}

static size_t count_called(const struct changes *changes)
{
    size_t count = changes->total.verdict >= VERDICT_GREW;
    for (size_t i = 0; i < changes->functions.count; i++)
        count += changes->functions.at[i].change.verdict >= VERDICT_GREW;
    return count;
}

static const struct function_change *most_grown(const struct changes *changes)
{
    for (size_t i = 0; i < changes->functions.count; i++)
        if (changes->functions.at[i].change.verdict == VERDICT_GREW)
            return &changes->functions.at[i];
    static const struct function_change none = {.name = "nothing"};
    return &none;
}

static void quantiles_match_the_tables(void **state)
{
    (void)state;
    assert_float_equal(noise_quantile(0.05, 0), 1.960, 0.001);
    assert_float_equal(noise_quantile(0.05, 1), 12.706, 0.001);
    assert_float_equal(noise_quantile(0.05, 2), 4.303, 0.001);
    assert_float_equal(noise_quantile(0.01, 5), 4.032, 0.001);
    assert_float_equal(noise_quantile(0.001, 8), 5.041, 0.001);
}

static double uniform(unsigned *seed)
{
    return (rand_r(seed) + 0.5) / (RAND_MAX + 1.0);
}

static double normal(unsigned *seed)
{
    double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(2 * M_PI * uniform(seed));
}

struct setting {
    size_t runs;
    double seconds;
    double wobble; /* from run to run: of the whole, and again of each function */
};

/* Function f has 1/(f+1) as much as the first. `slowed` gains a tenth of the total. */
static void simulate(struct fixture *fixture, struct setting setting, int slowed, unsigned *seed)
{
    double ends[FUNCTIONS], total = 0, harmonic = 0, pace = 1 + setting.wobble * normal(seed);
    int hits[FUNCTIONS] = {0};
    for (int f = 0; f < FUNCTIONS; f++)
        harmonic += 1.0 / (f + 1);
    for (int f = 0; f < FUNCTIONS; f++) {
        double share = 1 / harmonic / (f + 1) + (f == slowed ? 0.1 : 0);
        ends[f] = total += setting.seconds * share * pace * (1 + setting.wobble * normal(seed));
    }
    int samples = (int)(total / PERIOD);
    for (int i = 0; i < samples; i++) {
        int f = 0;
        for (double at = total * uniform(seed); f + 1 < FUNCTIONS && at > ends[f];)
            f++;
        hits[f]++;
    }
    for (int f = 0; f < FUNCTIONS; f++) {
        char path[64];
        snprintf(path, sizeof path, "main|phase%d|f%d|:5", f % 3, f);
        if (hits[f])
            spend(fixture, path, hits[f] * total / samples);
    }
}

/* Unchanged, whether anything was called; else whether the gate failed, at the right function. */
static bool trial(struct setting setting, int slowed, unsigned *seed)
{
    struct study study = {0};
    for (size_t i = 0; i < setting.runs; i++) {
        simulate(add_run(&study, SIDE_OLD), setting, -1, seed);
        simulate(add_run(&study, SIDE_NEW), setting, slowed, seed);
    }
    finish(&study, "page-faults");
    const struct comparison *result = compare(&study, SCALING_NONE, 5);
    char name[16];
    snprintf(name, sizeof name, "f%d", slowed);
    bool outcome =
        slowed < 0 ? count_called(&result->costs) > 0
                   : comparison_fails(result) && !strcmp(most_grown(&result->costs)->name, name);
    study_free(&study);
    return outcome;
}

static void alarms_are_rare_and_regressions_are_found(void **state)
{
    (void)state;
    static const struct setting settings[] = {{1, 5, 0}, {3, 5, 0.02}, {5, 3, 0.05}};
    unsigned seed = 1;
    for (size_t s = 0; s < COUNT_OF(settings); s++) {
        int alarms = 0, found = 0;
        for (int i = 0; i < TRIALS; i++) {
            alarms += trial(settings[s], -1, &seed);
            found += trial(settings[s], i % 10, &seed);
        }
        print_message("%zu a side, %g s, wobble %g: %d false alarms, %d found, in %d\n",
                      settings[s].runs, settings[s].seconds, settings[s].wobble, alarms, found,
                      TRIALS);
        assert_in_range(alarms, 0, TRIALS / 20);
        assert_in_range(found, TRIALS * 19 / 20, TRIALS);
    }
}

static void several_runs_silence_a_noisy_machine(void **state)
{
    (void)state;
    unsigned seed = 2;
    int single = 0, several = 0;
    for (int i = 0; i < TRIALS; i++) {
        single += trial((struct setting){1, 5, 0.1}, -1, &seed);
        several += trial((struct setting){3, 5, 0.1}, -1, &seed);
    }
    print_message("false alarms: %d from one pair, %d from three\n", single, several);
    assert_in_range(single, TRIALS / 4, TRIALS);
    assert_in_range(several, 0, TRIALS / 20);
}

static void a_rebuild_is_no_change(void **state)
{
    (void)state;
    struct study study = {0};
    struct fixture *before = add_run(&study, SIDE_OLD), *after = add_run(&study, SIDE_NEW);
    spend(before, "main|solve|solve (OpenMP line 41)|@42|:43", 10);
    spend(after, "main|solve|solve (OpenMP line 51)|@52|:53", 10);
    spend(before, "main|dot.constprop.0|:7", 10);
    spend(after, "main|wrapper|+dot|:9", 10);
    spend(before, "main|<unknown procedure> 0x10|:0", 10);
    spend(after, "main|<unknown procedure> 0x20|:0", 5);
    fixture_process(after, 1);
    spend(after, "main|<unknown procedure> 0x20|:0", 5);
    finish(&study, "page-faults");
    assert_int_equal(compare(&study, SCALING_NONE, 0)->costs.functions.count, 0);
    assert_false(comparison_fails(&study.result));
    study_free(&study);
}

static void lines_are_followed_unless_their_function_was_edited(void **state)
{
    (void)state;
    struct study study = {0};
    struct fixture *before = add_run(&study, SIDE_OLD), *after = add_run(&study, SIDE_NEW);
    spend(before, "main|moved|:3", 20);
    spend(before, "main|moved|:4", 5);
    spend(after, "main|moved|:103", 20);
    spend(after, "main|moved|:104", 15);
    for (size_t i = 0; i < after->scopes.count; i++)
        after->scopes.at[i].line += after->scopes.at[i].line == 1 ? 100 : 0;
    spend(before, "main|edited|:3", 20);
    spend(after, "main|edited|:6", 25);
    finish(&study, "page-faults");
    const struct changes *changes = &compare(&study, SCALING_NONE, -1)->costs;
    const struct function_change *rows = changes->functions.at;
    assert_string_equal(rows[0].name, "moved");
    assert_int_equal(rows[0].lines.count, 1);
    assert_int_equal(changes->match.line_places.at[rows[0].lines.at[0].id].line, 104);
    assert_string_equal(rows[1].name, "edited");
    assert_int_equal(rows[1].lines.count, 0);
    study_free(&study);
}

static void a_function_fails_the_gate_though_the_total_holds(void **state)
{
    (void)state;
    struct study study = {0};
    struct fixture *before = add_run(&study, SIDE_OLD), *after = add_run(&study, SIDE_NEW);
    spend(before, "main|assemble|dgemm|:3", 50);
    spend(before, "main|solve|dgemm|:3", 50);
    spend(after, "main|assemble|dgemm|:3", 42);
    spend(after, "main|solve|dgemm|:3", 58);
    finish(&study, "page-faults");
    assert_false(comparison_fails(compare(&study, SCALING_NONE, 9)));
    assert_true(comparison_fails(compare(&study, SCALING_NONE, 7)));
    assert_int_equal(count_called(&study.result.costs), 2);
    assert_string_equal(most_grown(&study.result.costs)->name, "solve");
    assert_true(most_grown(&study.result.costs)->includes_callees);
    study_free(&study);
}

/* A second of CPU time, of which ticks found that much in a system call. */
static size_t called_with_ticks(double old_seconds, double new_seconds, double true_seconds)
{
    struct study study = {0};
    struct db_timeline timeline = {.extents[TIMELINE_SAMPLES].count = 1};
    struct db_sample ticks[SIDE_COUNT];
    double seconds[SIDE_COUNT] = {[SIDE_OLD] = old_seconds, [SIDE_NEW] = new_seconds};
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct fixture *fixture = add_run(&study, side);
        spend(fixture, "main|solve|:3", 1 - seconds[side]);
        spend(fixture, "main|read|:7", seconds[side]);
        fixture_quality(fixture, "cpu_user_seconds", "", 1);
        fixture_quality(fixture, "cpu_gap_seconds", "",
                        true_seconds ? true_seconds - seconds[side] : 0);
    }
    finish(&study, "page-faults");
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct fixture *fixture = study.fixtures[side];
        ticks[side] = (struct db_sample){.value = seconds[side],
                                         .context = fixture_find(fixture, "read") + 1,
                                         .in_kernel = true};
        fixture->db.timelines.at = &timeline;
        fixture->db.timelines.count = 1;
        fixture->db.timeline_records[TIMELINE_SAMPLES] = &ticks[side];
    }
    size_t called = count_called(&compare(&study, SCALING_NONE, 0)->costs);
    study_free(&study);
    return called;
}

static void ticks_that_keep_step_with_a_loop_are_no_change(void **state)
{
    (void)state;
    assert_int_equal(called_with_ticks(0.01, 0.2, 0.08), 0);
    assert_int_equal(called_with_ticks(0.01, 0.2, 0), 2);
}

static void the_threshold_does_not_move_the_gate(void **state)
{
    (void)state;
    struct study study = {0};
    struct fixture *before = add_run(&study, SIDE_OLD), *after = add_run(&study, SIDE_NEW);
    spend(before, "main|solve|dot|:3", 20);
    spend(before, "main|solve|axpy|:3", 20);
    spend(before, "main|assemble|:3", 60);
    spend(after, "main|solve|dot|:3", 24);
    spend(after, "main|solve|axpy|:3", 24);
    spend(after, "main|assemble|:3", 52);
    finish(&study, "page-faults");
    assert_true(comparison_fails(compare(&study, SCALING_NONE, 5))); /* with a threshold of 2 */
    assert_string_equal(most_grown(&study.result.costs)->name, "solve");
    assert_int_equal(count_called(&study.result.costs), 4);
    study_free(&study);
}

static void growth_everywhere_is_the_totals_alone(void **state)
{
    (void)state;
    struct study study = {0};
    struct fixture *before = add_run(&study, SIDE_OLD), *after = add_run(&study, SIDE_NEW);
    for (int f = 0; f < FUNCTIONS; f++) {
        char path[32];
        snprintf(path, sizeof path, "main|f%d|:5", f);
        spend(before, path, 1);
        spend(after, path, 1.1);
    }
    finish(&study, "page-faults");
    assert_true(comparison_fails(compare(&study, SCALING_NONE, 5)));
    assert_string_equal(most_grown(&study.result.costs)->name, "nothing");
    study_free(&study);
}

static void perfect_scaling_loses_nothing(void **state)
{
    (void)state;
    for (enum scaling scaling = SCALING_STRONG; scaling <= SCALING_WEAK; scaling++) {
        struct study study = {0};
        struct fixture *before = add_run(&study, SIDE_OLD), *after = add_run(&study, SIDE_NEW);
        double each = scaling == SCALING_STRONG ? 2 : 8;
        spend(before, "main|solve|:3", 8);
        for (int rank = 0; rank < 4; rank++) {
            if (rank)
                fixture_process(after, rank);
            spend(after, "main|solve|:3", each);
            spend(after, "main|MPI_Init|:0", 0.5);
            fixture_thread(after);
            spend(after, "<thread root>|progress|:3", 0.01);
        }
        fixture_process(after, -1);
        spend(after, "wrapper|:3", 0.02);
        set_elapsed(before, 8);
        set_elapsed(after, each);
        finish(&study, "mpi_wait");
        assert_int_equal(compare(&study, scaling, 0)->costs.functions.count, 0);
        assert_float_equal(comparison_efficiency(&study.result), 1, 1e-6);
        study_free(&study);
    }
}

/* The second rank waits for 6 s, of which it spins for some, and then transfers for 1 s. */
static void each_second_of_waiting_counts_once(void **state)
{
    (void)state;
    static const double spun[] = {7, 3, 0}, expected[] = {7, 6, 6};
    for (size_t i = 0; i < COUNT_OF(spun); i++) {
        struct study study = {0};
        struct fixture *before = add_run(&study, SIDE_OLD), *after = add_run(&study, SIDE_NEW);
        spend(before, "main|solve|:3", 10);
        spend(after, "main|solve|:3", 9);
        fixture_process(after, 1);
        spend(after, "main|solve|:3", 1);
        spend(after, "main|MPI_Recv|poll|:0", spun[i]);
        fixture_cost(after, "main|MPI_Recv|:0", WAITING, 6);
        set_elapsed(before, 10);
        set_elapsed(after, 9);
        finish(&study, "mpi_wait");
        const struct function_change *row = most_grown(&compare(&study, SCALING_STRONG, -1)->costs);
        assert_string_equal(row->name, "MPI_Recv");
        assert_float_equal(change_growth(&row->change), expected[i], 1e-6);
        assert_float_equal(comparison_efficiency(&study.result), (10.0 / 18), 1e-6);
        study_free(&study);
    }
}

static void assert_prints(const struct study *study, enum page_format format, const char *part)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    diff_print(out, &study->result, format);
    fclose(out);
    assert_holds(text, part);
    free(text);
}

static void names_stay_text(void **state)
{
    (void)state;
    struct study study = {0};
    spend(add_run(&study, SIDE_OLD), "main|:3", 10);
    struct fixture *after = add_run(&study, SIDE_NEW);
    spend(after, "main|:3", 10);
    spend(after, "main|a<b>\"\n*\x1b&\xff!x|:3", 10);
    finish(&study, "page-faults");
    *strstr(after->strings.bytes.at + after->scopes.at[3].name, "!") = '|';
    compare(&study, SCALING_NONE, -1);
    assert_prints(&study, PAGE_TEXT, "a<b>\"?*?&?|x");
    assert_prints(&study, PAGE_MARKDOWN, "| a\\<b\\>\"?\\*?\\&?\\|x |");
    assert_prints(&study, PAGE_JSON, "\"a<b>\\\"?*?&?|x\"");
    study_free(&study);
}

/* Each row is its depth, its name's initial, and its old and new cost. */
static void assert_rows(const struct change_tree *tree, const char *toggled, const char *expected)
{
    const struct match *match = &tree->changes->match;
    change_rows rows = change_tree_rows(tree, toggled);
    char text[128] = "", *end = text;
    for (const struct change_row *row = rows.at; row < rows.at + rows.count; row++) {
        uint32_t name = match->functions.at[match->paths.at[row->path].function].name;
        const double *cost = tree->changes->paths.at[row->path].cost;
        end += sprintf(end, "%u%c%g,%g ", row->depth, *strtab_get(&match->texts, name),
                       cost[SIDE_OLD], cost[SIDE_NEW]);
    }
    assert_string_equal(text, expected);
    vec_free(&rows);
}

static uint32_t path_to(const struct study *study, const char *function)
{
    uint32_t context = fixture_find(&study->fixtures[SIDE_NEW][0], function), path = 0;
    while (study->result.costs.paths.at[path].context != context)
        assert_true(++path < study->result.costs.paths.count);
    return path;
}

static void the_tree_of_paths_opens_as_far_as_the_change(void **state)
{
    (void)state;
    struct study study = {0};
    for (int run = 0; run < 3; run++) {
        struct fixture *fixture = add_run(&study, run ? SIDE_NEW : SIDE_OLD);
        spend(fixture, "main|input|read|:3", 10);
        spend(fixture, "main|solve|@4|kernel|:5", run ? 29 + 2 * (run - 1) : 10);
        spend(fixture, "main|tiny|:9", 0);
    }
    finish(&study, "mpi_wait");
    const struct changes *changes = &compare(&study, SCALING_NONE, -1)->costs;
    struct change_tree tree;
    change_tree_init(&tree, changes);
    assert_rows(&tree, NULL, "0<20,40 1m20,40 2s10,30 3k10,30 2i10,10 ");
    char *toggled = alloc_format("%u,%u", path_to(&study, "input"), path_to(&study, "solve"));
    assert_rows(&tree, toggled, "0<20,40 1m20,40 2s10,30 2i10,10 3r10,10 ");
    free(toggled);
    change_tree_free(&tree);
    study_free(&study);
}

/* The fixture's first metric becomes `metric`, and its function "epoll_wait" the C library's. */
static uint32_t count_imported_workers(const char *metric, double helper_cost)
{
    struct fixture fixture = {0};
    fixture_quality(&fixture, QUALITY_IMPORTED, "2.2", 0);
    fixture_process(&fixture, 0);
    spend(&fixture, "main|solve|:1", 100);
    fixture_thread(&fixture);
    spend(&fixture, "<thread root>|solve|:1", 60);
    fixture_thread(&fixture);
    spend(&fixture, "<thread root>|progress|:1", 0.1);
    spend(&fixture, "<thread root>|progress|epoll_wait|:1", helper_cost);
    uint32_t name = strtab_add(&fixture.strings, metric),
             libc = strtab_add(&fixture.strings, "/lib64/libc-2.28.so");
    const struct database *db = fixture_finish(&fixture);
    fixture.metrics[0].name = name;
    fixture.scopes.at[db->contexts.at[fixture_find(&fixture, "epoll_wait") + 1].scope].module =
        libc;
    struct workers workers = workers_find(db);
    free(workers.of_thread);
    fixture_free(&fixture);
    return workers.count;
}

static void idle_threads_do_not_work_in_an_import_without_cpu_time(void **state)
{
    (void)state;
    assert_int_equal(count_imported_workers("PAPI_TOT_CYC", 0.1), 2);
    assert_int_equal(count_imported_workers("PAPI_TOT_CYC", 100), 3);
    assert_int_equal(count_imported_workers("realtime", 100), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(idle_threads_do_not_work_in_an_import_without_cpu_time),
        cmocka_unit_test(quantiles_match_the_tables),
        cmocka_unit_test(alarms_are_rare_and_regressions_are_found),
        cmocka_unit_test(several_runs_silence_a_noisy_machine),
        cmocka_unit_test(a_rebuild_is_no_change),
        cmocka_unit_test(lines_are_followed_unless_their_function_was_edited),
        cmocka_unit_test(a_function_fails_the_gate_though_the_total_holds),
        cmocka_unit_test(ticks_that_keep_step_with_a_loop_are_no_change),
        cmocka_unit_test(the_threshold_does_not_move_the_gate),
        cmocka_unit_test(growth_everywhere_is_the_totals_alone),
        cmocka_unit_test(perfect_scaling_loses_nothing),
        cmocka_unit_test(each_second_of_waiting_counts_once),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(the_tree_of_paths_opens_as_far_as_the_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
