/* SPDX-License-Identifier: BSD-3-Clause */
/* main.c - hpcprof: measurements in, database out. docs/internals/hpcprof.md explains the steps. */
#include <omp.h>
#include <time.h>
#include <unistd.h>

#include "hpcprof/analysis.h"
#include "hpcprof/contexts.h"
#include "hpcprof/interrupt.h"
#include "hpcprof/mix.h"
#include "hpcprof/output.h"
#include "hpcprof/processes.h"
#include "lib/base/text.h"
#include "lib/database/staging.h"

#define EXIT_ERROR 2

struct job {
    struct options options;
    char *destination;
    struct inputs inputs;
    struct merged merged;
    struct profile profile;
    struct source_files sources;
    uint32_t *line_of_frame;
    double step_start;
};

static void end_step(struct job *job, const char *what, size_t count)
{
    double now = omp_get_wtime();
    if (job->options.verbosity > 0)
        say("%6.3f s  %s: %zu", now - job->step_start, what, count);
    job->step_start = now;
}

/* A default name that is taken gets a suffix, as in HPCToolkit, so that no run is refused for it.
 */
static char *choose_destination(const struct options *options)
{
    if (options->output)
        return alloc_text(options->output);
    char *name = options->operands.count == 1 ? database_default_name(options->operands.at[0])
                                              : alloc_text("hpctoolkit-database");
    if (options->force || access(name, F_OK) < 0)
        return name;
    uint32_t suffix = (uint32_t)hash_mix((uint64_t)time(NULL), (uint64_t)getpid() << 32);
    char *other = alloc_format("%s-%08x", name, suffix);
    say("%s exists, so writing %s; --force would replace it", name, other);
    free(name);
    return other;
}

/* Refuses a destination before any work is done for it. Returns the scratch file, or NULL. */
static FILE *begin(struct job *job, struct error *err)
{
    if (job->options.dry_run) {
        FILE *scratch = tmpfile();
        if (!scratch)
            error_set(err, "cannot create a temporary file: %m");
        return scratch;
    }
    job->destination = choose_destination(&job->options);
    return staging_begin(job->destination, job->options.force, err) < 0 ? NULL
                                                                        : staging_scratch(err);
}

static bool has_samples(const struct merged *merged)
{
    for (size_t i = 0; i < merged->metrics.count; i++)
        if (merged->metrics.at[i].samples)
            return true;
    return false;
}

static int read_measurements(struct job *job, struct error *err)
{
    struct profile *profile = &job->profile;
    if (inputs_choose(&job->inputs, profile, &job->options, err) < 0)
        return -1;
    end_step(job, "process files found", job->inputs.files.count);
    FILE *scratch = begin(job, err);
    if (scratch)
        analyses_begin(&job->inputs, &job->options);
    if (!scratch || merge_inputs(&job->merged, &job->inputs, scratch, job->options.jobs, err) < 0 ||
        processes_describe(profile, &job->inputs, &job->merged, err) < 0)
        return -1;
    profile->title = job->options.title ? profile_text(profile, job->options.title)
                                        : profile->processes.at[0].name;
    if (!has_samples(&job->merged))
        say("warning: there are no samples; the run was too short, or has only just begun");
    end_step(job, "frames merged", job->merged.frames.count);
    return 0;
}

static int attribute(struct job *job, struct error *err)
{
    struct binaries binaries;
    if (binaries_analyse(&binaries, &job->profile, &job->inputs, &job->merged, &job->options, err) <
        0) {
        binaries_free(&binaries);
        return -1;
    }
    end_step(job, "binaries analysed", binaries.list.count);
    struct places places;
    places_describe(&places, &job->profile, &job->sources, &job->merged, &binaries);
    job->line_of_frame = contexts_build(&job->profile, &job->merged, &places);
    places_free(&places);
    mix_describe(&job->profile, &job->merged, &binaries, job->line_of_frame, &job->options);
    binaries_free(&binaries);
    end_step(job, "contexts built", job->profile.contexts.count);
    return 0;
}

static void name_next_command(const char *destination)
{
    char *path = alloc_format("%s%s", destination[0] == '-' ? "./" : "", destination);
    char *word = text_shell_word(path);
    say("next: hpcview report %s", word);
    free(word);
    free(path);
}

static int run(struct job *job, struct error *err)
{
    interrupt_guard_staging();
    job->step_start = omp_get_wtime();
    if (read_measurements(job, err) < 0 || attribute(job, err) < 0 ||
        source_files_copy(&job->sources, &job->profile, &job->options, err) < 0)
        return -1;
    end_step(job, "source files found", job->profile.sources.count);
    if (job->options.dry_run)
        return 0;
    struct outcome outcome = {&job->profile, &job->inputs, &job->merged, &job->options,
                              .line_of_frame = job->line_of_frame};
    if (output_write(&outcome, err) < 0 || staging_commit(err) < 0)
        return -1;
    end_step(job, "threads written", job->profile.threads.count);
    if (job->options.verbosity >= 0)
        name_next_command(job->destination);
    return 0;
}

static void job_free(struct job *job)
{
    analyses_free();
    free(job->line_of_frame);
    source_files_free(&job->sources);
    profile_free(&job->profile);
    merged_free(&job->merged);
    inputs_free(&job->inputs);
    free(job->destination);
    options_free(&job->options);
}

int main(int argc, char **argv)
{
    struct job job = {0};
    struct error err;
    int rc = options_parse(&job.options, argc, argv, &err);
    if (rc == 0)
        rc = run(&job, &err);
    if (rc < 0)
        say("%s", err.text);
    job_free(&job);
    return rc < 0 ? EXIT_ERROR : 0;
}
