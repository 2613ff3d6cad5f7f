/* SPDX-License-Identifier: BSD-3-Clause */
/* import_test.c - random databases come back from HPCToolkit's formats as they were, and a damaged
 * file gives an error that names it, or a sound database. */
#include "tests/unit/view_fixture.h"

#include <glob.h>
#include <unistd.h>

#include "hpcview/sql/query.h"
#include "lib/database/format.h"
#include "lib/database/hpctrace.h"
#include "lib/database/import/import.h"
#include "lib/database/staging.h"
#include "lib/database/writer.h"

#define PATHS                                                                                      \
    "WITH RECURSIVE path(id, text) AS (SELECT NULL, '' UNION ALL "                                 \
    "SELECT c.id, text || json_array(kind, name, module, file, line, call_file, call_line) "       \
    "FROM path JOIN context c ON c.parent_id IS path.id) "

static const char sums_by_path[] = PATHS
    "SELECT text, metric, inclusive, exclusive FROM path JOIN context_cost ON context_id = id "
    "ORDER BY 1, 2";
static const char costs_by_thread[] = PATHS
    "SELECT text, rank, number, metric, inclusive FROM path JOIN cost ON context_id = path.id "
    "JOIN thread USING (utid) JOIN process USING (upid) ORDER BY 1, 2, 3, 4";

static int enter_folder(void **state)
{
    *state = alloc_format("%s/import-XXXXXX", getenv("TMPDIR") ?: "/tmp");
    return mkdtemp(*state) ? chdir(*state) : -1;
}

static int remove_folder(void **state)
{
    struct error err;
    int rc = files_remove_tree(*state, &err);
    free(*state);
    return rc;
}

/* Gives calls a place, and moves some lines and calls to another file, as a macro would. */
static void vary_places(struct fixture *fixture, uint32_t header, unsigned *seed)
{
    for (size_t i = 0; i < fixture->scopes.count; i++) {
        struct db_scope *scope = &fixture->scopes.at[i];
        if (scope->file && scope->kind >= CONTEXT_LOOP && rand_r(seed) % 4 == 0)
            scope->file = header;
    }
    for (size_t i = 0; i < fixture->contexts.count; i++) {
        struct db_context *context = &fixture->contexts.at[i];
        if (context->parent == DATABASE_NONE ||
            fixture->scopes.at[context->scope].kind >= CONTEXT_LOOP)
            continue;
        uint32_t file = fixture->scopes.at[fixture->contexts.at[context->parent].scope].file;
        context->call_file = file && rand_r(seed) % 4 == 0 ? header : file;
        context->call_line = file ? 1 + rand_r(seed) % 3 : 0;
    }
}

static void invent(struct fixture *fixture, unsigned seed, int path_count)
{
    *fixture = (struct fixture){0};
    for (int i = 0; i < path_count; i++) {
        if (i % 20 == 0)
            fixture_process(fixture, i / 20);
        else if (i % 5 == 0)
            fixture_thread(fixture);
        char *path = fixture_random_path(&seed);
        fixture_cost(fixture, path, i % 3 == 1, (1 + rand_r(&seed) % 1000) / 8.0);
        free(path);
    }
    for (int i = 0; i < 2 * path_count; i++) { /* more children than a node lists */
        char *path = alloc_format("<partial call paths>|f<\"é\" & %d>|:7", i % path_count);
        fixture_cost(fixture, path, 0, 1);
        free(path);
    }
    uint32_t header = strtab_add(&fixture->strings, "/src/macros.h");
    uint32_t title = strtab_add(&fixture->strings, "CPUTIME (sec)");
    fixture_finish(fixture);
    vary_places(fixture, header, &seed);
    fixture->metrics[0].title = title;
    fixture->metrics[1].title = fixture->metrics[1].name;
}

/* The first thread gets a trace, with a record for each of its values. */
static void write_database(const struct database *db, struct database_options options)
{
    struct error err;
    assert_int_equal(staging_begin("db", true, &err), 0);
    struct db_sample samples[8];
    size_t count = 0, depth;
    for (; count < COUNT_OF(samples) && count < db->threads.at[0].value_count; count++)
        samples[count] = (struct db_sample){1000 + count, .context = db->values.at[count].context};
    struct hpctrace traces = {.idle_context = samples[0].context};
    grid_init(&traces.grid, db);
    assert_int_equal(hpctrace_write_thread(&traces, 0, (db_samples){samples, count}, &err), 0);
    grid_free(&traces.grid);
    options.trace_start_ns = traces.start_ns;
    options.trace_end_ns = traces.end_ns;

    struct database_writer *writer = database_writer_begin(db, &options, &err);
    assert_non_null(writer);
    for (const struct db_thread *at = db->threads.at; at < db->threads.at + db->threads.count; at++)
        assert_int_equal(database_writer_add_thread(writer, db->values.at + at->first_value,
                                                    at->value_count, &err),
                         0);
    assert_int_equal(database_writer_finish(writer, &depth, &err), 0);
    assert_int_equal(staging_commit(&err), 0);
    database_writer_free(writer);
    staging_discard();
}

static char *ask(const struct database *db, const char *sql)
{
    char *text;
    size_t size;
    struct error err;
    FILE *out = open_memstream(&text, &size);
    if (query_run_within(out, db, sql, RESULTS_CSV, QUERY_DEFAULT_LIMITS, &err) < 0)
        fail_msg("%s", err.text);
    fclose(out);
    return text;
}

static void assert_same_answer(const struct database *a, const struct database *b, const char *sql)
{
    char *expected = ask(a, sql), *answer = ask(b, sql);
    assert_holds(expected, "<partial call paths>");
    assert_string_equal(answer, expected);
    free(expected);
    free(answer);
}

static void our_own_files_give_the_same_tree_and_costs(void **state)
{
    (void)state;
    for (unsigned seed = 1; seed <= 12; seed++) {
        struct fixture fixture;
        invent(&fixture, seed, 40);
        struct database_options options = {.statistics = seed % 4, .metric_db = seed % 3};
        write_database(&fixture.db, options);
        struct database db;
        struct error err;
        if (database_import(&db, "db", &err) < 0)
            fail_msg("seed %u: %s", seed, err.text);
        assert_int_equal(database_check_index(&db, &err) ?: database_check_values(&db, &err), 0);
        assert_int_equal(db.contexts.count, fixture.db.contexts.count);
        assert_same_answer(&fixture.db, &db, sums_by_path);
        if (options.metric_db)
            assert_same_answer(&fixture.db, &db, costs_by_thread);
        database_close(&db);
        fixture_free(&fixture);
    }
}

static void replace_file(const char *path, const void *bytes, size_t size)
{
    unlink(path); /* rewriting in place would make ext4 flush it */
    FILE *out = fopen(path, "w");
    assert_non_null(out);
    fwrite(bytes, 1, size, out);
    assert_int_equal(fclose(out), 0);
}

/* Returns whether it was refused. */
static bool try_import(struct error *err)
{
    struct database db;
    if (database_import(&db, "db", err) < 0)
        return true;
    assert_int_equal(database_check_index(&db, err) ?: database_check_values(&db, err), 0);
    database_close(&db);
    return false;
}

static void damage(const char *path, unsigned *seed)
{
    struct mapping file;
    struct error err;
    assert_int_equal(mapping_open(&file, path, &err), 0);
    char *bytes = alloc_zeroed(file.size, 1);
    for (int i = 0; i < 150; i++) {
        size_t place = rand_r(seed) % (file.size - 1);
        memcpy(bytes, file.data, file.size);
        /* A trace that ends between two records is a shorter trace. */
        if (!strstr(path, ".hpctrace") || place < 32 || (place - 32) % 12) {
            replace_file(path, bytes, place);
            assert_true(try_import(&err));
            assert_holds(err.text, path);
        }
        bytes[place] = (char)(i % 2 ? rand_r(seed) : '0' + rand_r(seed) % 10);
        replace_file(path, bytes, file.size);
        if (try_import(&err))
            assert_holds(err.text, "db/");
    }
    replace_file(path, file.data, file.size);
    assert_false(try_import(&err));
    free(bytes);
    mapping_close(&file);
}

static void damage_is_refused_or_harmless(void **state)
{
    (void)state;
    struct fixture fixture;
    invent(&fixture, 5, 5);
    write_database(&fixture.db, (struct database_options){.metric_db = true});
    fixture_free(&fixture);
    glob_t found;
    assert_int_equal(glob("db/*.{xml,metric-db,hpctrace}", GLOB_BRACE, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 3);
    unsigned seed = 3;
    for (size_t i = 0; i < found.gl_pathc; i++)
        damage(found.gl_pathv[i], &seed);
    globfree(&found);
}

static void sources_stay_within_the_database(void **state)
{
    (void)state;
    static const char xml[] = "<HPCToolkitExperiment version='2.2'><Metric i='0' n='x'/>"
                              "<File i='1' n='./src/in.c'/><File i='2' "
                              "n='./src/../../out.c'/><File i='3' n='./src/link.c'/>"
                              "<File i='4' n='../out.c'/><File i='5' n='/proc/self/cwd/out.c'/>"
                              "<SecCallPathProfileData/></HPCToolkitExperiment>";
    struct error err;
    assert_int_equal(files_make_directories("other/src", &err), 0);
    replace_file("other/experiment.xml", xml, strlen(xml));
    replace_file("other/src/in.c", "", 0);
    replace_file("out.c", "", 0);
    assert_int_equal(symlink("../../out.c", "other/src/link.c"), 0);
    struct database db;
    assert_int_equal(database_import(&db, "other", &err), 0);
    size_t found = 0;
    for (uint32_t text = 0; text < db.strings.count; text++) {
        char *path = database_source_path(&db, text);
        if (path)
            assert_holds(path, "/other/src/in.c");
        found += path != NULL;
        free(path);
    }
    assert_int_equal(found, 1);
    database_close(&db);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(our_own_files_give_the_same_tree_and_costs),
        cmocka_unit_test(damage_is_refused_or_harmless),
        cmocka_unit_test(sources_stay_within_the_database),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
