/* SPDX-License-Identifier: BSD-3-Clause */
/* main.c - make-database: writes the database of an imaginary run of any size, for the benchmarks
 * and the tests. The same options give the same bytes. Memory follows the tree and one thread. */
#include <getopt.h>

#include "bench/database/run.h"
#include "lib/database/hpctrace.h"
#include "lib/database/staging.h"
#include "lib/database/writer.h"

static const char usage[] =
    "Usage: make-database [OPTION]... DIRECTORY\n"
    "  --contexts N   nodes of the call tree (10000)\n"
    "  --ranks N      (4)\n"
    "  --threads N    in each rank (1)\n"
    "  --samples N    in all timelines together; at least one for each line (100000)\n"
    "  --seed N       changes the samples, but not the tree (1)\n"
    "  --metric-db    also writes *.metric-db files\n"
    "  --traces       also writes *.hpctrace files\n";

enum setting {
    CONTEXTS,
    RANKS,
    THREADS,
    SAMPLES,
    SEED,
    METRIC_DB,
    TRACES,
    SETTING_COUNT
};

struct job {
    size_t settings[SETTING_COUNT];
    struct draft draft;
    struct program program;
    struct run run;
    struct thread_record record;
    struct database db;
    struct database_options options;
};

static bool parse_options(size_t *settings, int argc, char **argv)
{
    static const struct option options[] = {{"contexts", required_argument, NULL, CONTEXTS},
                                            {"ranks", required_argument, NULL, RANKS},
                                            {"threads", required_argument, NULL, THREADS},
                                            {"samples", required_argument, NULL, SAMPLES},
                                            {"seed", required_argument, NULL, SEED},
                                            {"metric-db", no_argument, NULL, METRIC_DB},
                                            {"traces", no_argument, NULL, TRACES},
                                            {0}};
    for (int id; (id = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (id >= SETTING_COUNT)
            return false;
        char *end = "";
        double value = optarg ? strtod(optarg, &end) : 1; /* so that 1e6 will do */
        if (*end || !(value >= 0 && value < INT32_MAX))
            return false;
        settings[id] = (size_t)value;
    }
    return optind + 1 == argc && settings[CONTEXTS] >= PROGRAM_LEAST_CONTEXTS && settings[RANKS] &&
           settings[THREADS];
}

static void imagine(struct job *job)
{
    const size_t *settings = job->settings;
    program_build(&job->program, &job->draft, settings[CONTEXTS], settings[TRACES]);
    size_t threads = settings[RANKS] * settings[THREADS], lines = job->program.lines.count;
    size_t samples = settings[SAMPLES] > lines ? settings[SAMPLES] : lines;
    job->run = (struct run){&job->program, settings[RANKS], settings[THREADS],
                            (samples + threads - 1) / threads, .seed = settings[SEED]};
    run_describe(&job->run, &job->draft);
    job->db = draft_as_database(&job->draft);
    job->options.metric_db = settings[METRIC_DB];
}

/* The database's writer must know the traces' span before it begins. */
static int write_traces(struct job *job, struct error *err)
{
    struct hpctrace traces = {.ns_per_unit = 1e9, .idle_context = job->program.idle_line};
    grid_init(&traces.grid, &job->db);
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < job->db.threads.count; i++) {
        run_thread(&job->record, &job->run, i);
        db_samples samples = {job->record.samples.at, job->record.samples.count};
        rc = hpctrace_write_thread(&traces, i, samples, err);
    }
    grid_free(&traces.grid);
    job->options.trace_start_ns = traces.start_ns;
    job->options.trace_end_ns = traces.end_ns;
    return rc;
}

static int write_threads(struct job *job, struct database_writer *writer, struct error *err)
{
    struct timeline_writer samples = {.kind = TIMELINE_SAMPLES}, slices = {.kind = TIMELINE_SLICES};
    struct thread_record *record = &job->record;
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < job->db.threads.count; i++) {
        struct db_timeline *timeline = &job->draft.timelines.at[i];
        run_thread(record, &job->run, i);
        size_t count = database_writer_combine(writer, record->values.at, record->values.count);
        rc = timeline_writer_add(&samples, timeline, record->samples.at, record->samples.count, err)
            ?: timeline_writer_add(&slices, timeline, record->slices.at, record->slices.count, err)
            ?: database_writer_add_thread(writer, record->values.at, count, err);
    }
    rc |= timeline_writer_close(&samples, err);
    return rc | timeline_writer_close(&slices, err);
}

static int write_database(struct job *job, const char *directory, struct error *err)
{
    if (staging_begin(directory, true, err) < 0 ||
        (job->settings[TRACES] && write_traces(job, err) < 0))
        return -1;
    struct database_writer *writer = database_writer_begin(&job->db, &job->options, err);
    if (!writer)
        return -1;
    size_t depth;
    int rc = write_threads(job, writer, err)
                 ?: database_writer_finish(writer, &depth, err) ?: staging_commit(err);
    database_writer_free(writer);
    return rc;
}

int main(int argc, char **argv)
{
    static struct job job = {
        .settings = {
            [CONTEXTS] = 10000, [RANKS] = 4, [THREADS] = 1, [SAMPLES] = 100000, [SEED] = 1}};
    if (!parse_options(job.settings, argc, argv)) {
        fputs(usage, stderr);
        return 2;
    }
    imagine(&job);
    struct error err;
    int rc = write_database(&job, argv[optind], &err);
    if (rc < 0)
        say("%s", err.text);
    staging_discard();
    return rc < 0;
}
