/* SPDX-License-Identifier: BSD-3-Clause */
/* Writes measurement files as the runtime does, and checks what the reader makes of them. */
#include <stdio.h>
#include <string.h>

#include "lib/base/files.h"
#include "lib/base/hash.h"
#include "lib/measurement/reader.h"
#include "lib/measurement/runs.h"
#include "tests/unit/check.h"

#define MS 1000000ull

enum {
    APP = 1,
    LIBC,
    RUNTIME,
    GOMP
};

static VEC(unsigned char) file;

static void append(const void *bytes, size_t size)
{
    vec_reserve(&file, file.count + size);
    memcpy(file.at + file.count, bytes, size);
    file.count += size;
}

static struct measurement_writer writer = {.sink = append};
static uint32_t next_node;

static void begin_as(struct measurement_identity identity)
{
    static char *const paths[] = {
        [APP] = "/app", "/lib/libc.so.6", "/libhpcrun.so", "/lib/libgomp.so.1"};
    file.count = 0;
    measurement_write_identity(&writer, &identity);
    measurement_write_metric(&writer,
                             &(struct measurement_metric){.name = "cputime", .unit = UNIT_SECONDS});
    for (uint32_t id = APP; id <= GOMP; id++) {
        struct measurement_module module = {.path = paths[id]};
        module.kind = id == RUNTIME ? MODULE_RUNTIME : MODULE_FILE;
        measurement_write_module(&writer, id, &module);
    }
}

static void begin(void)
{
    begin_as((struct measurement_identity){.rank = 3, .host = "node", .command = "app 'a b'"});
}

/* A path of frames in the given modules, which end with 0; frame i has address i. */
static uint32_t add_path(uint32_t thread, enum placeholder root, const uint32_t *modules)
{
    measurement_write_node(&writer, thread, ++next_node, 0, 0, root);
    for (uint64_t i = 1; *modules; modules++, i++, next_node++)
        measurement_write_node(&writer, thread, next_node + 1, next_node, *modules, i);
    return next_node;
}

static void add_thread(uint32_t number, uint32_t origin, const uint32_t *modules, uint64_t samples,
                       uint64_t sampled_ns, uint64_t cpu_ns)
{
    next_node = 0;
    uint32_t leaf =
        add_path(number, number ? PLACEHOLDER_THREAD_ROOT : PLACEHOLDER_PROGRAM_ROOT, modules);
    measurement_write_thread(
        &writer,
        &(struct thread_record){.number = number, .origin_node = origin, .cpu_ns = cpu_ns});
    measurement_write_cost(&writer, number, leaf, 0, samples, sampled_ns);
}

static void end(uint64_t cpu_ns, uint64_t young_ns)
{
    struct measurement_status status = {.state = STATE_EXITED, .code = 7, .user_ns = cpu_ns};
    status.counts[COUNT_YOUNG_CPU_NS] = young_ns;
    measurement_write_status(&writer, &status);
    measurement_write_out(&writer);
}

static void describe_path(FILE *out, const struct measurement *m, uint32_t index)
{
    struct measurement_node node = m->nodes.at[index];
    if (node.parent != MEASUREMENT_NONE)
        describe_path(out, m, node.parent);
    if (node.module == MEASUREMENT_NONE)
        fprintf(out, "%s ", measurement_placeholder_name(node.file_addr));
    else
        fprintf(out, "%.5s+%lu ", path_base(m->modules.at[node.module].path), node.file_addr);
}

/* Each cost as "path milliseconds;". */
static void assert_costs(const char *expected)
{
    struct measurement m;
    struct error err;
    assert_int_equal(measurement_parse(&m, file.at, file.count, "x", &err), 0);
    char text[1024] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    for (size_t t = 0; t < m.threads.count; t++)
        for (size_t c = 0; c < m.threads.at[t].costs.count; c++) {
            describe_path(out, &m, m.threads.at[t].costs.at[c].node);
            fprintf(out, "%.0f;", m.threads.at[t].costs.at[c].value * 1e3);
        }
    fclose(out);
    measurement_free(&m);
    assert_string_equal(text, expected);
}

static const uint32_t main_path[] = {APP, LIBC, LIBC, APP, 0};
static const uint32_t thread_path[] = {LIBC, LIBC, APP, 0};

static void threads_hang_under_their_creators(void **state)
{
    (void)state;
    begin();
    next_node = 0;
    uint32_t by_main = add_path(MEASUREMENT_ORIGINS, PLACEHOLDER_PROGRAM_ROOT,
                                (uint32_t[]){APP, LIBC, LIBC, APP, RUNTIME, 0});
    uint32_t by_pool = add_path(MEASUREMENT_ORIGINS, PLACEHOLDER_PROGRAM_ROOT,
                                (uint32_t[]){APP, LIBC, LIBC, APP, GOMP, RUNTIME, 0});
    add_thread(0, 0, (uint32_t[]){APP, LIBC, LIBC, APP, RUNTIME, 0}, 20, 100 * MS, 100 * MS);
    add_thread(1, by_main, thread_path, 20, 100 * MS, 100 * MS);
    add_thread(2, by_pool, thread_path, 20, 100 * MS, 100 * MS);
    end(300 * MS, 0);
    assert_costs("<program root> app+4 <measurement overhead> 100;"
                 "<program root> app+4 app+3 100;<thread root> app+3 100;");
}

static void sampling_error_is_scaled_away(void **state)
{
    (void)state;
    begin();
    add_thread(0, 0, main_path, 200, 960 * MS, 1000 * MS);
    add_thread(1, 0, thread_path, 200, 1040 * MS, 1000 * MS);
    end(2010 * MS, 0);
    assert_costs("<program root> app+4 1000;<thread start and exit> 10;<thread root> app+3 1000;");
}

static void time_that_no_sample_saw_is_named(void **state)
{
    (void)state;
    begin();
    add_thread(0, 0, main_path, 100, 500 * MS, 1000 * MS);
    end(1000 * MS, 0);
    assert_costs("<program root> app+4 500;<unsampled> 500;");
}

static void the_gap_that_scaling_closes_is_kept(void **state)
{
    (void)state;
    begin();
    add_thread(0, 0, main_path, 200, 960 * MS, 1000 * MS);
    add_thread(1, 0, thread_path, 200, 1010 * MS, 1000 * MS);
    end(2000 * MS, 0);
    struct measurement m;
    struct error err;
    assert_int_equal(measurement_parse(&m, file.at, file.count, "x", &err), 0);
    assert_int_equal(m.cpu_gap_ns, 30 * MS);
    measurement_free(&m);
}

static void young_threads_are_pooled(void **state)
{
    (void)state;
    begin();
    add_thread(5, 0, thread_path, 1, 5 * MS, MS / 10);
    add_thread(9, 0, thread_path, 1, 5 * MS, MS / 10);
    end(15 * MS, 12 * MS);
    assert_costs("<thread start and exit> 3;<thread root> app+3 6;<thread root> app+3 6;");
}

static uint64_t count_samples(const struct measurement *m)
{
    uint64_t samples = 0;
    for (size_t t = 0; t < m->threads.count; t++)
        for (size_t c = 0; c < m->threads.at[t].costs.count; c++)
            samples += m->threads.at[t].costs.at[c].samples;
    return samples;
}

static void a_cut_or_damaged_file_yields_its_whole_records(void **state)
{
    (void)state;
    begin();
    for (uint32_t thread = 0; thread < 4; thread++)
        add_thread(thread, 0, main_path, 10, 50 * MS, 50 * MS);
    end(200 * MS, 0);

    struct measurement m;
    struct error err;
    uint64_t most = 0;
    bool opened = false;
    for (size_t size = 0; size <= file.count; size++) {
        if (measurement_parse(&m, file.at, size, "x", &err) < 0) {
            assert_false(opened);
            continue;
        }
        opened = true;
        assert_in_range(count_samples(&m), most, most + 10);
        most = count_samples(&m);
        assert_int_equal(m.status.state, size == file.count ? STATE_EXITED : STATE_UNFINISHED);
        assert_string_equal(m.identity.command, "app 'a b'");
        measurement_free(&m);
    }
    assert_int_equal(most, 40);

    for (size_t at = sizeof MEASUREMENT_MAGIC + 3; at < file.count; at++) {
        file.at[at] ^= 0x10;
        if (measurement_parse(&m, file.at, file.count, "x", &err) == 0) {
            assert_int_not_equal(m.ignored_bytes, 0);
            measurement_free(&m);
        }
        file.at[at] ^= 0x10;
    }
}

static void a_large_tree_survives_the_trip(void **state)
{
    (void)state;
    enum {
        NODES = 100000
    };
    begin();
    measurement_write_node(&writer, 0, 1, 0, 0, PLACEHOLDER_PARTIAL);
    for (uint32_t node = 2; node <= NODES; node++) {
        uint64_t random = hash_mix(42, node);
        measurement_write_node(&writer, 0, node, 1 + random % (node - 1), APP, random >> 16);
    }
    for (uint32_t i = 0; i < 2 * NODES; i++)
        measurement_write_cost(&writer, 0, 1 + i % NODES, 0, 3, 0);
    end(0, 0);

    struct measurement m;
    struct error err;
    assert_int_equal(measurement_parse(&m, file.at, file.count, "x", &err), 0);
    for (uint32_t node = 2; node <= NODES; node++) {
        assert_int_equal(m.nodes.at[node - 1].parent, hash_mix(42, node) % (node - 1));
        assert_int_equal(m.nodes.at[node - 1].file_addr, hash_mix(42, node) >> 16);
    }
    assert_int_equal(m.threads.at[0].costs.count, NODES);
    assert_int_equal(count_samples(&m), 6 * NODES);
    assert_int_equal(m.identity.rank, 3);
    assert_int_equal(m.status.code, 7);
    measurement_free(&m);
}

static void tables_survive_the_trip(void **state)
{
    (void)state;
    const struct table_spec spec = {0, "t", "a:u b:i c:d d:t e:n f:o g:m", 7, "uidtnom"};
    begin();
    measurement_write_table(&writer, &spec);
    add_thread(0, 0, main_path, 1, MS, MS);
    add_thread(8, 0, thread_path, 1, MS, MS);
    for (uint64_t i = 0; i < 20000; i++)
        measurement_write_row(&writer, &spec, 8,
                              (uint64_t[]){hash_mix(1, i), -i, hash_mix(2, i),
                                           (uint64_t)(i % 2 ? "odd" : NULL), 4, i % 2 ? 5 : 99,
                                           GOMP});
    end(0, 0);

    struct measurement m;
    struct error err;
    assert_int_equal(measurement_parse(&m, file.at, file.count, "x", &err), 0);
    assert_null(measurement_find_table(&m, "t", "a:u b:u"));
    const struct measurement_table *table = measurement_find_table(&m, "t", "a:u b:i");
    assert_int_equal(table->threads.count, 20000);
    for (uint64_t i = 0; i < 20000; i++) {
        const uint64_t *row = measurement_row(table, i);
        assert_int_equal(table->threads.at[i], 1);
        assert_true(row[0] == hash_mix(1, i) && row[1] == -i && row[2] == hash_mix(2, i));
        assert_string_equal(strtab_get(&table->texts, row[3]), i % 2 ? "odd" : "");
        assert_int_equal(row[4], m.threads.at[1].costs.at[0].node);
        assert_int_equal(row[5], i % 2 ? m.threads.at[0].costs.at[0].node : MEASUREMENT_NONE);
        assert_string_equal(m.modules.at[row[6]].path, "/lib/libgomp.so.1");
    }
    measurement_free(&m);
}

static void a_newer_format_is_refused(void **state)
{
    (void)state;
    begin();
    end(0, 0);
    file.at[sizeof MEASUREMENT_MAGIC - 1]++;
    struct measurement m;
    struct error err;
    assert_int_equal(measurement_parse(&m, file.at, file.count, "x", &err), -1);
    assert_holds(err.text, "newer");
}

struct launched {
    uint64_t job, launch_s;
    int32_t rank;
    enum process_origin origin;
    bool links_mpi;
    uint64_t cpu_ms;
};

/* Each run, newest first, as "rank=pid ...;", where the pid is the process's place in the list. */
static void assert_runs(const struct launched *processes, size_t count, const char *expected)
{
    char folder[] = "runs-XXXXXX", text[256] = "";
    assert_non_null(mkdtemp(folder));
    for (uint32_t i = 0; i < count; i++) {
        struct launched p = processes[i];
        begin_as((struct measurement_identity){
            .job_key = p.job,
            .launch_key = p.launch_s,
            .launch_ns = p.launch_s * 1000 * MS,
            .rank = p.rank,
            .pid = i,
            .origin = p.origin,
            .links_mpi = p.links_mpi,
        });
        end(p.cpu_ms * MS, 0);
        char *path = alloc_format("%s/%u" MEASUREMENT_SUFFIX, folder, i);
        FILE *out = fopen(path, "w");
        fwrite(file.at, 1, file.count, out);
        fclose(out);
        free(path);
    }
    struct run_list list;
    struct error err;
    assert_int_equal(run_list_scan(&list, folder, &err), 0);
    FILE *out = fmemopen(text, sizeof text, "w");
    for (const struct run *run = list.runs.at; run < list.runs.at + list.runs.count; run++)
        for (size_t i = 0; i < run->processes.count; i++)
            fprintf(out, "%d=%u%c", run->processes.at[i].rank, run->processes.at[i].identity.pid,
                    i + 1 < run->processes.count ? ' ' : ';');
    fclose(out);
    run_list_free(&list);
    files_remove_tree(folder, &err);
    assert_string_equal(text, expected);
}

#define ASSERT_RUNS(expected, ...)                                                                 \
    assert_runs((struct launched[]){__VA_ARGS__}, COUNT_OF(((struct launched[]){__VA_ARGS__})),    \
                expected)
#define RANK(key, seconds, number, ...)                                                            \
    {                                                                                              \
        .job = (key), .launch_s = (seconds), .rank = (number), __VA_ARGS__                         \
    }

static void runs_are_told_apart(void **state)
{
    (void)state;
    /* Two jobs at once; one job that launches twice, with a slow rank; no job key; no MPI. */
    ASSERT_RUNS("0=1 1=2;0=0 1=3;", RANK(7, 1, 0), RANK(8, 2, 0), RANK(8, 3, 1), RANK(7, 4, 1));
    ASSERT_RUNS("0=1 1=3;0=0 1=2;", RANK(7, 1, 0), RANK(7, 2, 0), RANK(7, 3, 1), RANK(7, 4, 1));
    ASSERT_RUNS("2=2;0=1 1=0;", RANK(0, 1, 1), RANK(0, 2, 0), RANK(0, 900, 2));
    ASSERT_RUNS("0=1;0=0;", RANK(0, 1, -1), RANK(0, 2, -1));
}

static void helpers_do_not_pass_for_ranks(void **state)
{
    (void)state;
    /* A busy wrapper and a busier fork; the same without MPI; hpcrun outside mpirun. */
    ASSERT_RUNS("0=1 -1=0 -1=2;", RANK(7, 1, 0, .cpu_ms = 50),
                RANK(7, 1, 0, .origin = ORIGIN_EXEC, .links_mpi = true, .cpu_ms = 10),
                RANK(7, 1, 0, .origin = ORIGIN_FORK, .links_mpi = true, .cpu_ms = 90));
    ASSERT_RUNS("0=1 -1=0;", RANK(0, 1, -1, .cpu_ms = 5),
                RANK(0, 1, -1, .origin = ORIGIN_EXEC, .cpu_ms = 90));
    ASSERT_RUNS("0=2 1=1 -1=0;", RANK(0, 1, -1, .cpu_ms = 99), RANK(0, 1, 1), RANK(0, 1, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_hang_under_their_creators),
        cmocka_unit_test(sampling_error_is_scaled_away),
        cmocka_unit_test(time_that_no_sample_saw_is_named),
        cmocka_unit_test(the_gap_that_scaling_closes_is_kept),
        cmocka_unit_test(young_threads_are_pooled),
        cmocka_unit_test(a_cut_or_damaged_file_yields_its_whole_records),
        cmocka_unit_test(a_large_tree_survives_the_trip),
        cmocka_unit_test(tables_survive_the_trip),
        cmocka_unit_test(a_newer_format_is_refused),
        cmocka_unit_test(runs_are_told_apart),
        cmocka_unit_test(helpers_do_not_pass_for_ranks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
