/* SPDX-License-Identifier: BSD-3-Clause */
/* sql_test.c - the SQL tables against their definitions, and filters against plain scans. */
#include "tests/unit/view_fixture.h"

#include <string.h>

#include "hpcview/sql/query.h"

static int make_database(void **state)
{
    struct fixture *fixture = *state = alloc_zeroed(1, sizeof *fixture);
    unsigned seed = 7;
    for (int i = 0; i < 90; i++) {
        if (i % 30 == 0)
            fixture_process(fixture, i < 60 ? i / 30 : -1);
        else if (i % 10 == 0)
            fixture_thread(fixture);
        char *path = fixture_random_path(&seed);
        fixture_cost(fixture, path, i % 3 == 0, 1 + rand_r(&seed) % 100);
        free(path);
    }
    fixture_cost(fixture, "=1+\"2\",\xff\n|:1", 0, 1);
    fixture_quality(fixture, "samples", "", 12);
    fixture_quality(fixture, "ended", "exited", 0);
    fixture_finish(fixture);
    return 0;
}

static int free_database(void **state)
{
    fixture_free(*state);
    free(*state);
    return 0;
}

/* The output, or "error: " and the message. */
static char *ask(void **state, const char *sql, enum results_format format)
{
    char *text;
    size_t size;
    struct error err;
    FILE *out = open_memstream(&text, &size);
    int rc = query_run(out, &((struct fixture *)*state)->db, sql, format, &err);
    fclose(out);
    if (rc == 0)
        return text;
    free(text);
    return alloc_format("error: %s", err.text);
}

static void assert_answer(void **state, const char *sql, enum results_format format,
                          const char *expected)
{
    char *answer = ask(state, sql, format);
    assert_string_equal(answer, expected);
    free(answer);
}

static void assert_same_rows(void **state, const char *left, const char *right)
{
    char *sql = alloc_format(
        "WITH l AS MATERIALIZED (%s), r AS MATERIALIZED (%s) SELECT (SELECT count(*) FROM l) > 0 "
        "AND "
        "(SELECT count(*) FROM l) = (SELECT count(*) FROM r) AND NOT EXISTS (SELECT * FROM l "
        "EXCEPT "
        "SELECT * FROM r) AND NOT EXISTS (SELECT * FROM r EXCEPT SELECT * FROM l) AS same",
        left, right);
    char *answer = ask(state, sql, RESULTS_CSV);
    if (strcmp(answer, "same\n1\n") != 0)
        fail_msg("%s: %s", left, answer);
    free(answer);
    free(sql);
}

static void inclusive_is_the_sum_of_exclusive_below(void **state)
{
    assert_same_rows(
        state, "SELECT context_id, utid, metric, inclusive FROM cost",
        "WITH RECURSIVE up(id, utid, metric, value) AS ("
        " SELECT context_id, utid, metric, exclusive FROM cost WHERE exclusive > 0"
        " UNION ALL SELECT parent_id, utid, metric, value FROM up JOIN context USING(id)"
        " WHERE parent_id IS NOT NULL) "
        "SELECT id, utid, metric, sum(value) FROM up GROUP BY 1, 2, 3");
    assert_same_rows(
        state, "SELECT name, metric, exclusive FROM function_cost WHERE exclusive > 0",
        "SELECT function, metric, sum(exclusive) FROM cost JOIN context ON id = context_id"
        " WHERE kind = 'line' GROUP BY 1, 2");
}

static void filters_agree_with_scans(void **state)
{
    static const char *const queries[] = {
        "cost WHERE #utid = 4",
        "cost WHERE #context_id = 1",
        "cost WHERE #metric = 'page-faults'",
        "cost WHERE #metric = 'CPUTIME' COLLATE NOCASE",
        "cost WHERE #context_id IN (-1, 0, 2, 1e30) AND #utid IN (-1, 1, 2.0, 2.5, 99, NULL)",
        "cost WHERE #context_id = 1 OR #utid = 2",
        "context c CROSS JOIN cost ON #context_id = c.id",
        "context c, thread t CROSS JOIN cost k ON #context_id = c.id AND #k.utid = t.utid",
        "context p LEFT JOIN context c ON #c.parent_id = p.id",
        "context WHERE #id IN (-1, 3, 'x', 99999) OR #name = 'a'",
        "function_cost f CROSS JOIN context c ON #c.name = f.name",
        "process p CROSS JOIN thread t ON #t.upid = p.upid WHERE #rank = 1",
        "process p LEFT JOIN quality q ON #q.upid = p.upid",
    };
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        char *filtered = alloc_format("SELECT * FROM %s", queries[i]),
             *scanned = alloc_text(filtered);
        for (char *mark; (mark = strchr(filtered, '#'));) {
            *mark = ' ';
            scanned[mark - filtered] = '+'; /* hides the column from the planner */
        }
        assert_same_rows(state, filtered, scanned);
        free(filtered);
        free(scanned);
    }
    assert_same_rows(state, "SELECT * FROM context WHERE id = '3'",
                     "SELECT * FROM context WHERE id = 3");
}

static void names_stay_text(void **state)
{
    const char *sql = "SELECT name, -1 AS n, NULL AS n FROM context WHERE name LIKE \"=%\"";
    assert_answer(state, sql, RESULTS_CSV, "name,n,n\n\"'=1+\"\"2\"\",?\n\",-1,\n");
    assert_answer(state, sql, RESULTS_JSON,
                  "[{\"name\": \"=1+\\\"2\\\",?\\n\", \"n\": -1, \"n:1\": null}]\n");
    assert_answer(state, sql, RESULTS_TABLE, "name        n  n\n=1+\"2\",??  -1  NULL\n");
    assert_answer(state, "SELECT value FROM quality", RESULTS_JSON,
                  "[{\"value\": 12},\n {\"value\": \"exited\"}]\n");
    assert_answer(state, "SELECT 1 WHERE 0; -- nothing", RESULTS_JSON, "[]\n");
}

static void only_reading_is_allowed(void **state)
{
    static const char *const refused[] = {
        "ATTACH ':memory:' AS other",
        "VACUUM INTO ':memory:'",
        "CREATE TEMP TABLE t(x)",
        "DROP TABLE cost",
        "DELETE FROM context",
        "PRAGMA writable_schema = 1",
        "UPDATE sqlite_master SET sql = ''",
        "SELECT load_extension('')",
        "SELECT 1; SELECT 2",
        "",
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        char *answer = ask(state, refused[i], RESULTS_CSV);
        assert_holds(answer, "error: ");
        free(answer);
    }
    assert_answer(state, "SELECT value FROM json_each('[4]')", RESULTS_CSV, "value\n4\n");
    assert_answer(state, "SELECT name FROM pragma_table_info('quality')", RESULTS_CSV,
                  "name\nupid\nname\nvalue\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inclusive_is_the_sum_of_exclusive_below),
        cmocka_unit_test(filters_agree_with_scans),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(only_reading_is_allowed),
    };
    return cmocka_run_group_tests(tests, make_database, free_database);
}
