/* SPDX-License-Identifier: BSD-3-Clause */
/* formula_test.c - formulas: their values, their errors, and the usual ratios. */
#include <math.h>
#include <string.h>

#include "lib/base/strtab.h"
#include "lib/database/derived.h"
#include "tests/unit/check.h"

static const char *const names[] = {"cycles", "cycles:k", "cache-misses", "cache", "misses"};
static const double values[] = {8, 2, 5, 100, 30};

static double value_of(const char *text)
{
    struct formula formula;
    struct error err;
    if (formula_parse(&formula, text, names, COUNT_OF(names), &err) < 0)
        fail_msg("%s: %s", text, err.text);
    return formula_evaluate(&formula, values);
}

static void arithmetic_has_the_usual_order(void **state)
{
    (void)state;
    assert_true(value_of("1 + 2 * 3") == 7);
    assert_true(value_of("cycles / 2 / 2 - 1 - 1") == 0);
    assert_true(value_of("-(1+2) * -CYCLES\r\n") == 24);
    assert_true(value_of("max(sqrt(16), min(pow(2, 3), 5e0)) + .5") == 5.5);
    assert_true(isnan(value_of("min(1, cycles / 0)")));
}

static void the_longest_name_wins(void **state)
{
    (void)state;
    assert_true(value_of("cache-misses") == 5);
    assert_true(value_of("cache - misses") == 70);
    assert_true(value_of("cycles:k/cycles") == 0.25);
}

static void errors_name_the_fault(void **state)
{
    (void)state;
    static char deep[10000], wide[10000];
    memset(deep, '(', sizeof deep - 1);
    for (size_t i = 0; i < sizeof wide - 1; i++)
        wide[i] = i % 2 ? '+' : '1';
    const char *const cases[][2] = {
        {"", "missing"},          {"cycles +", "missing"}, {"cycle / 2", "no metric 'cycle'"},
        {"cycles:u", "cycles:u"}, {"(1", "')'"},           {"min(1)", "','"},
        {"1,5", "an operator"},   {"1e999", "a number"},   {deep, "nests"},
        {wide, "more than"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct formula formula;
        struct error err;
        assert_int_equal(formula_parse(&formula, cases[i][0], names, COUNT_OF(names), &err), -1);
        assert_holds(err.text, cases[i][1]);
    }
}

/* The first metric is worth 2e9 and the second 8e9. A third is CPU time, of 2 s. */
static void assert_ratio(const char *first, const char *second, const char *name, double expected)
{
    struct strtab strings = {0};
    struct db_metric metrics[3] = {0};
    metrics[0].name = strtab_add(&strings, first);
    metrics[1].name = strtab_add(&strings, second);
    metrics[2].name = strtab_add(&strings, "cputime");
    struct database db = {.strings = {strings.bytes.at, strings.bytes.count},
                          .metrics = {metrics, COUNT_OF(metrics)}};
    derived_list list = derived_of(&db);
    assert_int_equal(list.count, name != NULL);
    for (size_t i = 0; i < list.count; i++) {
        assert_string_equal(list.at[i].name, name);
        assert_true(formula_evaluate(&list.at[i].formula, (double[]){2e9, 8e9, 2}) == expected);
    }
    vec_free(&list);
    strtab_free(&strings);
}

static void each_set_has_its_ratio(void **state)
{
    (void)state;
    assert_ratio("cycles", "instructions", "IPC", 4);
    assert_ratio("papi_tot_cyc", "PAPI_TOT_INS", "IPC", 4);
    assert_ratio("L1-dcache-load-misses", "L1-dcache-loads", "L1 miss %", 25);
    assert_ratio("PAPI_L1_DCM", "PAPI_L1_DCA", "L1 miss %", 25);
    assert_ratio("LLC-load-misses", "LLC-loads", "LLC miss %", 25);
    assert_ratio("cache-misses", "cache-references", "LLC miss %", 25);
    assert_ratio("branch-misses", "branches", "br miss %", 25);
    assert_ratio("PAPI_DP_OPS", "PAPI_SP_OPS", "GFLOP/s", 5);
    assert_ratio("PAPI_FP_OPS", "page-faults", "GFLOP/s", 1);
    assert_ratio("cycles:k", "instructions", NULL, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_has_the_usual_order),
        cmocka_unit_test(the_longest_name_wins),
        cmocka_unit_test(errors_name_the_fault),
        cmocka_unit_test(each_set_has_its_ratio),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
