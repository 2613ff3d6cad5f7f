/* SPDX-License-Identifier: BSD-3-Clause */
/* sql_test.c - the SQL tables against their definitions, and filters against plain scans. */
#include "tests/unit/view_fixture.h"

#include <pthread.h>
#include <string.h>

#include "hpcview/sql/query.h"
#include "lib/database/timeline.h"

enum {
    THREADS = 9,
    SAMPLES_EACH = 30,
    SLICES_EACH = 4
};

/* Samples of one second each, a second apart but for some gaps. Thread 1 has none. */
static void add_timelines(struct fixture *fixture, unsigned *seed)
{
    static struct db_timeline timelines[THREADS];
    static struct db_sample samples[THREADS * SAMPLES_EACH];
    static struct db_slice slices[THREADS * SLICES_EACH];
    size_t count = 0;
    for (size_t t = 0; t < THREADS; t++) {
        const struct db_thread *thread = &fixture->threads.at[t];
        timelines[t] = (struct db_timeline){
            .extents = {{count, t == 1 ? 0 : SAMPLES_EACH, 0}, {t * SLICES_EACH, SLICES_EACH, 0}}};
        uint64_t second = 0;
        for (size_t i = 0; i < timelines[t].extents[TIMELINE_SAMPLES].count; i++) {
            second += rand_r(seed) % 10 ? 1 : 3 + rand_r(seed) % 7;
            struct db_value value =
                fixture->values.at[thread->first_value + rand_r(seed) % thread->value_count];
            samples[count++] = (struct db_sample){
                second * 1000000000, 1, value.context, rand_r(seed) % 3, value.metric, i % 7 == 0};
        }
        for (uint32_t i = 0; i < SLICES_EACH; i++)
            slices[t * SLICES_EACH + i] = (struct db_slice){
                10 * i, 15, fixture->db.title, i % 2 ? i - 1 : DATABASE_NONE, .depth = i % 2};
    }
    fixture->db.timelines.at = timelines;
    fixture->db.timelines.count = THREADS;
    fixture->db.timeline_records[TIMELINE_SAMPLES] = samples;
    fixture->db.timeline_records[TIMELINE_SLICES] = slices;
}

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
    fixture_cost(fixture, "a|<omp barrier>|:0", 0, 50);
    fixture_quality(fixture, "samples", "", 12);
    fixture_quality(fixture, "ended", "exited", 0);
    fixture_finish(fixture);
    add_timelines(fixture, &seed);
    return 0;
}

static int free_database(void **state)
{
    fixture_free(*state);
    free(*state);
    return 0;
}

/* The output, or "error: " and the message. */
static char *ask_within(void **state, const char *sql, enum results_format format,
                        struct query_limits limits)
{
    char *text;
    size_t size;
    struct error err;
    FILE *out = open_memstream(&text, &size);
    int rc = query_run_within(out, &((struct fixture *)*state)->db, sql, format, limits, &err);
    fclose(out);
    if (rc == 0)
        return text;
    free(text);
    return alloc_format("error: %s", err.text);
}

static char *ask(void **state, const char *sql, enum results_format format)
{
    return ask_within(state, sql, format, QUERY_DEFAULT_LIMITS);
}

static void assert_error(void **state, const char *sql, struct query_limits limits,
                         const char *part)
{
    char *answer = ask_within(state, sql, RESULTS_CSV, limits);
    assert_holds(answer, "error: ");
    assert_holds(answer, part);
    free(answer);
}

/* Each # before a column becomes `mark`. A plus hides the column from the planner. */
static char *with_marks(const char *start, const char *query, char mark)
{
    char *sql = alloc_format("%s%s", start, query);
    for (char *at = sql; (at = strchr(at, '#'));)
        *at = mark;
    return sql;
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
    assert_same_rows(
        state, "SELECT * FROM context_cost",
        "SELECT context_id, metric, sum(inclusive), sum(exclusive) FROM cost GROUP BY 1, 2");
}

/* A sample's frames are found by climbing, and a span is a run of them without a gap. */
static void spans_are_runs_of_samples(void **state)
{
    assert_same_rows(
        state, "SELECT utid, metric, context_id, name, ts + dur, value, samples FROM frame_span",
        "WITH RECURSIVE timed AS (SELECT *, row_number() OVER w AS n,"
        "  metric = 'cputime' AND ts - lag(ts, 1, 0) OVER w > 2e9 AS gap"
        "  FROM sample WINDOW w AS (PARTITION BY utid, metric ORDER BY ts)),"
        " up(utid, metric, n, gaps, ts, id) AS ("
        "  SELECT utid, metric, n, sum(gap) OVER (PARTITION BY utid, metric ORDER BY ts), ts,"
        "  context_id FROM timed UNION ALL"
        "  SELECT utid, metric, n, gaps, ts, parent_id FROM up JOIN context USING (id)),"
        " runs AS (SELECT *, n - row_number() OVER (PARTITION BY utid, metric, id ORDER BY n) AS "
        "run"
        "  FROM up JOIN context USING (id) WHERE name != '<program root>')"
        "SELECT utid, metric, id, name, max(ts), count(*), count(*) FROM runs"
        " GROUP BY utid, metric, id, gaps, run");
    assert_same_rows(
        state, "SELECT * FROM frame_span WHERE depth > 0",
        "SELECT a.* FROM frame_span a JOIN frame_span b USING (utid, metric)"
        " WHERE a.depth = b.depth + 1 AND a.ts >= b.ts AND a.ts + a.dur <= b.ts + b.dur"
        " AND a.utid = b.utid");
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
        "cost WHERE #metric IN ('cputime', x'63707574696d65', 'none', 1) AND #utid = 3",
        "context c CROSS JOIN context_cost ON #context_id = c.id WHERE #metric = 'cputime'",
        "sample WHERE #ts >= 7e9 AND #ts < 20000000000 AND #metric = 'cputime'",
        "sample WHERE #ts = 12000000000 OR #utid = 2",
        "sample WHERE #ts > -5 AND #ts <= 'x' AND #utid IN (0, 1, 2.5, 99)",
        "context c CROSS JOIN sample ON #context_id = c.id WHERE #ts > 9e9 AND #ts < 5e10",
        "context c, thread t CROSS JOIN sample s ON #context_id = c.id AND #s.utid = t.utid",
        "frame_span WHERE #ts >= 7e9 AND #ts <= 30e9",
        "frame_span WHERE #ts > 20e9 AND #metric = 'page-faults' OR #utid = 3",
        "frame_span WHERE #context_id IN (-1, 0, 1, 2, 3, 5, 8, 13, 21, 99999) AND #ts < 60e9",
        "slice WHERE #ts > 0 AND #ts <= 20",
        "slice p LEFT JOIN slice c ON #c.parent_id = p.id WHERE #p.track_id = 2",
    };
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        char *filtered = with_marks("SELECT * FROM ", queries[i], ' ');
        char *scanned = with_marks("SELECT * FROM ", queries[i], '+');
        assert_same_rows(state, filtered, scanned);
        free(filtered);
        free(scanned);
    }
    assert_same_rows(state, "SELECT * FROM context WHERE id = '3'",
                     "SELECT * FROM context WHERE id = 3");
}

static void assert_same_text(void **state, const char *query)
{
    char *ours = with_marks("", query, ' '), *plain = with_marks("", query, '+');
    char *expected = ask(state, plain, RESULTS_CSV), *answer = ask(state, ours, RESULTS_CSV);
    if (strstr(expected, "error: ") || strcmp(answer, expected) != 0)
        fail_msg("%s:\n%.300s\nrather than\n%.300s", ours, answer, expected);
    free(ours);
    free(plain);
    free(expected);
    free(answer);
}

static void orders_agree_with_sqlite(void **state)
{
    static const struct {
        const char *from, *value, *columns[5];
    } tables[] = {
        {"cost", "inclusive", {"context_id", "utid", "metric", "utid", "context_id"}},
        {"context_cost", "inclusive", {"context_id", "metric", "metric", "context_id", "metric"}},
        {"sample", "value", {"context_id", "utid", "metric", "ts", "cpu"}},
        {"frame_span", "dur", {"context_id", "utid", "metric", "ts", "name"}},
        {"context JOIN sample ON id = context_id",
         "value",
         {"id", "name", "metric", "parent_id", "line"}},
    };
    static const char *const filters[] = {"1",
                                          "1",
                                          "#metric = 'cputime'",
                                          "#context_id IN (1, 4)",
                                          "#context_id = 2",
                                          "#utid = 3",
                                          "#utid = 4 AND #metric = 'cputime'"};
    static const char *const ways[] = {"", " DESC"};
    unsigned seed = 11;
    for (size_t i = 0; i < 100; i++) {
        const char *from = tables[i % 5].from, *value = tables[i % 5].value;
        const char *a = tables[i % 5].columns[rand_r(&seed) % 5];
        const char *b = tables[i % 5].columns[rand_r(&seed) % 5];
        const char *filter = filters[rand_r(&seed) % (COUNT_OF(filters) - 2 * (i % 5 == 1))];
        char *order = alloc_format("ORDER BY #%s%s, #%s%s", a, ways[rand_r(&seed) % 2], b,
                                   ways[rand_r(&seed) % 2]);
        char *queries[] = {
            alloc_format("SELECT %s, %s, sum(%s) FROM %s WHERE %s GROUP BY #%s, #%s %s", a, b,
                         value, from, filter, a, b, order),
            alloc_format("SELECT %s, sum(%s) FROM %s WHERE %s GROUP BY #%s", a, value, from, filter,
                         a),
            alloc_format("SELECT %s %s, %s FROM %s WHERE %s %s", i % 2 ? "DISTINCT" : "", a, b,
                         from, filter, order),
            alloc_format("SELECT %s(#%s) AS x FROM %s WHERE %s", i % 2 ? "min" : "max", a, from,
                         filter),
        };
        for (size_t q = 0; q < COUNT_OF(queries); q++) {
            assert_same_text(state, queries[q]);
            free(queries[q]);
        }
        free(order);
    }
}

#define ENDLESS "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
#define SORTED_MB                                                                                  \
    "SELECT count(*) AS n FROM (SELECT i, printf('%.1000c', 'x') FROM (SELECT i FROM n LIMIT "     \
    "20000) GROUP BY -i, 2)"

static void *sort_within_the_limit(void *state)
{
    return ask_within(state, ENDLESS SORTED_MB, RESULTS_CSV,
                      (struct query_limits){.bytes = 64 << 20});
}

static void limits_end_a_query(void **state)
{
    atomic_bool is_cancelled = true;
    struct query_limits brief = {.cpu_ns = 20000000}, small = {.bytes = 4 << 20};
    assert_error(state, ENDLESS "SELECT count(*) FROM n", brief, "--time-limit");
    assert_error(state, "SELECT count(*) FROM cost a, cost b, cost c, cost d", brief,
                 "--time-limit");
    assert_error(state, ENDLESS SORTED_MB, small, "--memory-limit");
    assert_error(state, ENDLESS "SELECT count(DISTINCT printf('%500d', i)) FROM n", small,
                 "--memory-limit");
    assert_error(state, ENDLESS "SELECT printf('%500d', i) FROM n", small, "--memory-limit");
    assert_error(state, "SELECT length(zeroblob(1e9) || '')", QUERY_DEFAULT_LIMITS, "too big");
    assert_error(state, ENDLESS "SELECT count(*) FROM n",
                 (struct query_limits){.is_cancelled = &is_cancelled}, "cancelled");

    /* Together these take more than one may. */
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, sort_within_the_limit, state), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *answer;
        pthread_join(threads[i], &answer);
        assert_string_equal(answer, "n\n20000\n");
        free(answer);
    }
}

static void mistakes_are_placed_and_named(void **state)
{
    static const char *const cases[][3] = {
        {"SELECT 'é',\r\n  'é', exclsive FROM cost", "line 2, column 8",
         "nearest is cost.exclusive"},
        {"SELECT s.duration FROM slice s", "line 1, column 8", "nearest is slice.dur"},
        {"SELECT rank FROM cost", "column 8", "join process, which has it"},
        {"SELECT 1\nFROM Samples", "line 2, column 6", "nearest is sample"},
        {"SELECT 1 FROM cost JOIN thread USING (uitd)", "column 39", "nearest is cost.utid"},
        {"SELECT 1 FORM cost", "column 15", "syntax error"},
        {"SELECT (", "column 9", "incomplete"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_error(state, cases[i][0], QUERY_DEFAULT_LIMITS, cases[i][1]);
        assert_error(state, cases[i][0], QUERY_DEFAULT_LIMITS, cases[i][2]);
    }
}

static void metrics_take_any_letter_case(void **state)
{
    static const char *const tables[] = {"cost", "context_cost", "function_cost", "sample",
                                         "frame_span"};
    static const char *const filters[] = {
        "metric = 'CPUTIME'", "+metric = 'CpuTime'", "metric IN ('CPUTIME', 'cputime')",
        "metric != 'PAGE-FAULTS'", "metric = (SELECT name FROM metric WHERE name = 'CPUTIME')"};
    for (size_t i = 0; i < COUNT_OF(tables) * COUNT_OF(filters); i++) {
        const char *table = tables[i / COUNT_OF(filters)];
        char *typed =
            alloc_format("SELECT * FROM %s WHERE %s", table, filters[i % COUNT_OF(filters)]);
        char *exact = alloc_format("SELECT * FROM %s WHERE metric GLOB 'cputime'", table);
        assert_same_rows(state, typed, exact);
        free(typed);
        free(exact);
    }
    assert_answer(state, "SELECT count(*) AS n FROM cost WHERE metric = 'CPUTIME' COLLATE BINARY",
                  RESULTS_CSV, "n\n0\n");
}

static void metrics_that_differ_only_in_case_stay_apart(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    fixture_process(&fixture, 0);
    fixture_cost(&fixture, "a|:1", 0, 1);
    fixture_cost(&fixture, "a|:1", 1, 2);
    uint32_t name = strtab_add(&fixture.strings, "CPUTIME");
    fixture_finish(&fixture);
    fixture.metrics[1].name = name;
    void *own = &fixture;
    assert_answer(&own, "SELECT sum(exclusive) AS n FROM cost GROUP BY +metric", RESULTS_CSV,
                  "n\n2.0\n1.0\n");
    assert_answer(&own, "SELECT sum(exclusive) AS n FROM cost WHERE metric = 'CPUTIME'",
                  RESULTS_CSV, "n\n2.0\n");
    fixture_free(&fixture);
}

static void a_misspelt_name_in_double_quotes_is_no_text(void **state)
{
    static const char *const misspelt[] = {
        "SELECT \"nmae\" FROM context",
        "SELECT sum(\"exclsive\") FROM cost",
        "SELECT 1 FROM context WHERE id IN (1) AND NOT \"nmae\" = 'a'",
        "SELECT 'it''s', line AS \"a line\" /* \" */ FROM context -- '\n ORDER BY id, \"a lnie\"",
    };
    for (size_t i = 0; i < COUNT_OF(misspelt); i++)
        assert_error(state, misspelt[i], QUERY_DEFAULT_LIMITS, "text goes in single quotes");
    assert_error(state, misspelt[0], QUERY_DEFAULT_LIMITS, "nearest is context.name");
    assert_answer(
        state,
        "SELECT DISTINCT max(\"name\"), printf(\"%d\", 1) AS n FROM context WHERE \"name\" = \"a\" "
        "AND name IN (\"b\", 'c', \"a\") AND name IS NOT \"b\"",
        RESULTS_JSON, "[{\"max(\\\"name\\\")\": \"a\", \"n\": \"1\"}]\n");
}

static void names_stay_text(void **state)
{
    const char *sql = "SELECT name, -1 AS n, NULL AS n FROM context WHERE name LIKE \"=%\"";
    assert_answer(state, sql, RESULTS_CSV, "name,n,n\n\"'=1+\"\"2\"\",?\n\",-1,\n");
    assert_answer(state, sql, RESULTS_JSON,
                  "[{\"name\": \"=1+\\\"2\\\",?\\n\", \"n\": -1, \"n:1\": null}]\n");
    assert_answer(state, sql, RESULTS_TABLE, "name        n  n\n=1+\"2\",??  -1  NULL\n");
    assert_answer(state, "SELECT ' @a' AS '=b', 'c;+d;e' AS f, '' AS g", RESULTS_CSV,
                  "\"'=b\",f,g\n\"' @a\",\"c;'+d;e\",\"\"\n");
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
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_error(state, refused[i], QUERY_DEFAULT_LIMITS, "");
    assert_answer(state, "SELECT value FROM json_each('[4]')", RESULTS_CSV, "value\n4\n");
    assert_answer(state, "SELECT name FROM pragma_table_info('quality')", RESULTS_CSV,
                  "name\nupid\nname\nvalue\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inclusive_is_the_sum_of_exclusive_below),
        cmocka_unit_test(filters_agree_with_scans),
        cmocka_unit_test(spans_are_runs_of_samples),
        cmocka_unit_test(orders_agree_with_sqlite),
        cmocka_unit_test(limits_end_a_query),
        cmocka_unit_test(mistakes_are_placed_and_named),
        cmocka_unit_test(metrics_take_any_letter_case),
        cmocka_unit_test(metrics_that_differ_only_in_case_stay_apart),
        cmocka_unit_test(a_misspelt_name_in_double_quotes_is_no_text),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(only_reading_is_allowed),
    };
    return cmocka_run_group_tests(tests, make_database, free_database);
}
