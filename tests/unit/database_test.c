/* SPDX-License-Identifier: BSD-3-Clause */
/* Random profiles survive being written and opened, and no damage to their files goes unnoticed. */
#include <endian.h>
#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <unistd.h>

#include "lib/base/strtab.h"
#include "lib/database/checksum.h"
#include "lib/database/format.h"
#include "lib/database/number.h"
#include "lib/database/staging.h"
#include "lib/database/tables.h"
#include "lib/database/values.h"
#include "lib/database/writer.h"
#include "tests/unit/check.h"

#define METRICS 2
#define MAX_CONTEXTS 300
#define MAX_THREADS 600
#define COSTS_PER_THREAD 6

static uint64_t random_state;

static uint64_t random_below(uint64_t limit)
{
    return hash_mix(hash_mix(1, ++random_state), 0) % limit;
}

/* Scope i is of kind i, in the function that is scope 0 or is itself. */
static struct sample {
    struct strtab strings;
    struct db_metric metrics[METRICS];
    struct db_scope scopes[CONTEXT_LINE + 1];
    struct db_context contexts[MAX_CONTEXTS];
    struct db_process process;
    struct db_thread threads[MAX_THREADS];
    struct db_source source;
    struct db_value costs[MAX_THREADS][COSTS_PER_THREAD];
    struct database db;
} sample;

static void make_tree(uint32_t count)
{
    uint32_t open = DATABASE_NONE;
    for (uint32_t i = 0; i < count; i++) {
        while (open != DATABASE_NONE && i + 1 < count && random_below(4) == 0)
            open = sample.contexts[open].parent;
        uint32_t kind = open == DATABASE_NONE ? CONTEXT_FUNCTION : (uint32_t)random_below(4);
        if (i + 1 == count)
            kind = CONTEXT_LINE;
        sample.contexts[i] = (struct db_context){open, i + 1, kind, 0, (uint32_t)random_below(3)};
        for (uint32_t above = open; above != DATABASE_NONE; above = sample.contexts[above].parent)
            sample.contexts[above].end = i + 1;
        if (kind != CONTEXT_LINE)
            open = i;
    }
}

static void make_threads(uint32_t count, uint32_t context_count)
{
    for (uint32_t t = 0; t < count; t++) {
        sample.threads[t] = (struct db_thread){.number = t, .last_context = DATABASE_NONE};
        for (size_t i = 0; i < COSTS_PER_THREAD; i++) {
            uint32_t line = (uint32_t)random_below(context_count);
            while (sample.contexts[line].scope != CONTEXT_LINE)
                line++;
            /* Eighths add exactly. */
            sample.costs[t][i] = (struct db_value){line, (uint32_t)random_below(METRICS),
                                                   (double)random_below(1000) / 8};
        }
    }
}

static void make_sample(uint64_t seed, uint32_t context_count, uint32_t thread_count)
{
    random_state = seed << 32;
    strtab_free(&sample.strings);
    uint32_t name = strtab_add(&sample.strings, "name"), file = strtab_add(&sample.strings, "a.c");
    sample.metrics[0] = (struct db_metric){.unit = strtab_add(&sample.strings, "seconds")};
    sample.metrics[1] = (struct db_metric){.unit = strtab_add(&sample.strings, "events")};
    for (uint32_t kind = 0; kind <= CONTEXT_LINE; kind++)
        sample.scopes[kind] = (struct db_scope){0, kind, name, name, file, kind, kind == 1};
    sample.source = (struct db_source){file, strtab_add(&sample.strings, "src/a.c"), 0, 0};
    make_tree(context_count);
    make_threads(thread_count, context_count);
    sample.db = (struct database){
        .title = name,
        .world_size = 1,
        .strings = {sample.strings.bytes.at, sample.strings.bytes.count},
        .metrics = {sample.metrics, METRICS},
        .scopes = {sample.scopes, COUNT_OF(sample.scopes)},
        .contexts = {sample.contexts, context_count},
        .processes = {&sample.process, 1},
        .threads = {sample.threads, thread_count},
        .sources = {&sample.source, 1},
    };
}

static void write_sample(struct database_options options)
{
    struct error err;
    assert_int_equal(staging_begin("db", true, &err), 0);
    struct database_writer *writer = database_writer_begin(&sample.db, &options, &err);
    assert_non_null(writer);
    for (size_t t = 0; t < sample.db.threads.count; t++) {
        struct db_value values[COSTS_PER_THREAD];
        memcpy(values, sample.costs[t], sizeof values);
        size_t count = database_writer_combine(writer, values, COSTS_PER_THREAD);
        assert_int_equal(database_writer_add_thread(writer, values, count, &err), 0);
    }
    size_t depth;
    assert_int_equal(database_writer_finish(writer, &depth, &err), 0);
    database_writer_free(writer);
    assert_int_equal(staging_close(staging_create("src/a.c", &err), "a.c", &err), 0);
    assert_int_equal(staging_commit(&err), 0);
}

static double sum_within(const struct db_value *values, size_t count, uint32_t context,
                         uint32_t metric)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        if (values[i].metric == metric && values[i].context >= context &&
            values[i].context < sample.contexts[context].end)
            sum += values[i].value;
    return sum;
}

static void assert_sums(const struct database *db, uint32_t context, uint32_t metric)
{
    double total = 0;
    for (size_t t = 0; t < db->threads.count; t++) {
        const struct db_thread *thread = &db->threads.at[t];
        double given = sum_within(sample.costs[t], COSTS_PER_THREAD, context, metric);
        assert_true(given == sum_within(db->values.at + thread->first_value, thread->value_count,
                                        context, metric));
        total += given;
    }
    assert_true(db->inclusive.at[metric * db->contexts.count + context] == total);
}

static void random_profiles_come_back(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < 100; seed++) {
        make_sample(seed, 2 + seed * 3, seed % 7);
        write_sample((struct database_options){seed % 4, .metric_db = seed % 5 == 0});
        struct database db;
        struct error err;
        assert_int_equal(database_open(&db, "db", &err), 0);
        assert_int_equal(db.contexts.count, sample.db.contexts.count);
        assert_int_equal(db.threads.count, sample.db.threads.count);
        assert_memory_equal(db.contexts.at, sample.contexts,
                            db.contexts.count * sizeof *db.contexts.at);
        for (uint32_t context = 0; context < db.contexts.count; context++)
            for (uint32_t metric = 0; metric < METRICS; metric++)
                assert_sums(&db, context, metric);
        database_close(&db);
    }
}

static void threads_past_500_share_a_metric_db_file(void **state)
{
    (void)state;
    make_sample(1, 20, MAX_THREADS);
    write_sample((struct database_options){.metric_db = true});
    glob_t files;
    assert_int_equal(glob("db/*.metric-db", 0, NULL, &files), 0);
    assert_int_equal(files.gl_pathc, 500);
    double total = 0, given = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        uint64_t bits;
        double root;
        int fd = open(files.gl_pathv[i], O_RDONLY);
        assert_int_equal(pread(fd, &bits, sizeof bits, 32), sizeof bits);
        close(fd);
        bits = be64toh(bits);
        memcpy(&root, &bits, sizeof root);
        total += root;
    }
    globfree(&files);
    for (size_t t = 0; t < MAX_THREADS; t++)
        for (size_t i = 0; i < COSTS_PER_THREAD; i++)
            given += sample.costs[t][i].metric == 0 ? sample.costs[t][i].value : 0;
    assert_true(total == given);
}

static void assert_refused(const char *path, const char *cause)
{
    struct database db;
    struct error err;
    assert_int_equal(database_open(&db, "db", &err), -1);
    assert_holds(err.text, path);
    assert_holds(err.text, cause);
}

static void flip(int fd, off_t offset, unsigned char bits)
{
    unsigned char byte;
    assert_int_equal(pread(fd, &byte, 1, offset), 1);
    byte ^= bits;
    assert_int_equal(pwrite(fd, &byte, 1, offset), 1);
}

static const char *const files[] = {"db/" DATABASE_INDEX, "db/" DATABASE_VALUES,
                                    "db/" DATABASE_XML};

static void a_file_cut_anywhere_is_named(void **state)
{
    (void)state;
    make_sample(2, 10, 2);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        write_sample((struct database_options){0});
        int fd = open(files[i], O_RDWR);
        for (off_t size = lseek(fd, 0, SEEK_END); size-- > 0;) {
            assert_int_equal(ftruncate(fd, size), 0);
            assert_refused(files[i], "damaged");
        }
        close(fd);
        unlink(files[i]);
        assert_refused(files[i], "No such file");
    }
}

static void a_changed_byte_is_named(void **state)
{
    (void)state;
    make_sample(3, 10, 2);
    while (sample.strings.bytes.count % SECTION_ALIGNMENT) /* padding means nothing */
        vec_push(&sample.strings.bytes, '\0');
    sample.db.strings.at = sample.strings.bytes.at;
    sample.db.strings.count = sample.strings.bytes.count;
    write_sample((struct database_options){0});
    for (size_t i = 0; i < 2; i++) {
        int fd = open(files[i], O_RDWR);
        for (off_t offset = lseek(fd, 0, SEEK_END); offset-- > 0;) {
            flip(fd, offset, 0x84);
            assert_refused(files[i], "");
            flip(fd, offset, 0x84);
        }
        flip(fd, offsetof(struct file_header, version), 0x40);
        assert_refused(files[i], "version 65 is newer");
        flip(fd, offsetof(struct file_header, version), 0x40);
        close(fd);
    }
}

static void a_checksum_holds_as_the_hash_says(void **state)
{
    (void)state;
    unsigned char bytes[48];
    for (size_t size = 0; size <= sizeof bytes; size++) {
        for (size_t i = 0; i < size; i++)
            bytes[i] = (unsigned char)random_below(256);
        uint64_t checksum = hash_bytes(7, bytes, size);
        assert_true(checksum_holds(checksum, 7, bytes, size));
        assert_false(checksum_holds(checksum, 8, bytes, size));
        for (size_t bit = 0; bit < 8 * size; bit++) {
            bytes[bit / 8] ^= 1 << bit % 8;
            assert_false(checksum_holds(checksum, 7, bytes, size));
            bytes[bit / 8] ^= 1 << bit % 8;
        }
    }
}

static void an_impossible_cell_is_found(void **state)
{
    (void)state;
    static const char strings[] = "\0number:i real:r context:c";
    union db_cell cells[] = {CELL(-1), CELL_REAL(-1e308), CELL(4),
                             CELL(9),  CELL(CELL_NULL),   CELL(CELL_NULL)};
    struct db_table table = {.columns = 1, .row_count = 2};
    struct database db = {.strings = {strings, sizeof strings},
                          .contexts.count = 5,
                          .tables = {&table, 1},
                          .cells = {cells, COUNT_OF(cells)}};
    assert_true(database_table_is_sound(&db, 0));
    const union db_cell faults[][2] = {{CELL_REAL(NAN), CELL(0)},
                                       {CELL_REAL(-INFINITY), CELL(0)},
                                       {CELL_REAL(0), CELL(5)},
                                       {CELL_REAL(0), CELL(-1)}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        memcpy(&cells[4], faults[i], sizeof faults[i]);
        assert_false(database_table_is_sound(&db, 0));
    }
}

static void source_paths_stay_inside(void **state)
{
    (void)state;
    make_sample(4, 10, 1);
    write_sample((struct database_options){0});
    struct database db;
    struct error err;
    assert_int_equal(database_open(&db, "db", &err), 0);
    char *path = database_source_path(&db, sample.source.file);
    assert_true(path && files_are_same(path, "db/src/a.c"));
    free(path);
    assert_null(database_source_path(&db, db.title));
    close(creat("outside.c", 0600));
    unlink("db/src/a.c");
    assert_int_equal(symlink("../../outside.c", "db/src/a.c"), 0);
    assert_null(database_source_path(&db, sample.source.file));
    database_close(&db);
}

static const char *number_text(double value)
{
    static char text[NUMBER_LENGTH + 1];
    *number_put_double(text, value) = '\0';
    return text;
}

static void numbers_read_back_exactly(void **state)
{
    (void)state;
    assert_string_equal(number_text(0), "0");
    assert_string_equal(number_text(1e15), "1000000000000000");
    assert_string_equal(number_text(0.005), "0.005");
    assert_string_equal(number_text(12.000000001), "12.000000001");
    for (int i = 0; i < 100000; i++) {
        double whole = (double)random_below(UINT64_MAX >> random_below(64));
        double values[] = {whole, whole / 1e9, whole / 7, ldexp(whole, i % 1900 - 1000)};
        for (size_t k = 0; k < COUNT_OF(values); k++)
            assert_true(strtod(number_text(values[k]), NULL) == values[k]);
    }
}

static void decimals_are_read_as_strtod_reads_them(void **state)
{
    (void)state;
    for (int i = 0; i < 100000; i++) {
        char text[64];
        snprintf(text, sizeof text, i % 4 ? "%.*f" : "%.*g", (int)random_below(18),
                 (double)random_below(1000000000000) / pow(10, (double)random_below(20)));
        assert_true(number_read_double(text) == strtod(text, NULL));
    }
    static const char *const others[] = {"", ".", "1.2.3", "1 ", "1,5", "1e", "123456789012345x"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_true(isnan(number_read_double(others[i])));
}

static void values_are_sorted_and_equal_ones_keep_their_order(void **state)
{
    (void)state;
    for (int round = 0; round < 300; round++) {
        struct db_value values[300], before[COUNT_OF(values)];
        size_t count = random_below(COUNT_OF(values));
        uint64_t contexts = UINT64_C(1) << random_below(33), metrics = 1 + random_below(300);
        for (size_t i = 0; i < count; i++)
            values[i] = before[i] = (struct db_value){(uint32_t)random_below(contexts),
                                                      (uint32_t)random_below(metrics), (double)i};
        values_sort(values, count);
        for (const struct db_value *at = values; at < values + count; at++) {
            assert_memory_equal(at, &before[(size_t)at->value], sizeof *at);
            assert_true(at == values || value_key(at - 1) < value_key(at) ||
                        (value_key(at - 1) == value_key(at) && at[-1].value < at->value));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_profiles_come_back),
        cmocka_unit_test(threads_past_500_share_a_metric_db_file),
        cmocka_unit_test(a_file_cut_anywhere_is_named),
        cmocka_unit_test(a_changed_byte_is_named),
        cmocka_unit_test(a_checksum_holds_as_the_hash_says),
        cmocka_unit_test(an_impossible_cell_is_found),
        cmocka_unit_test(source_paths_stay_inside),
        cmocka_unit_test(numbers_read_back_exactly),
        cmocka_unit_test(decimals_are_read_as_strtod_reads_them),
        cmocka_unit_test(values_are_sorted_and_equal_ones_keep_their_order),
    };
    char folder[] = "/tmp/database_test-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) < 0)
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    struct error err;
    return files_remove_tree(folder, &err) < 0 || failures;
}
