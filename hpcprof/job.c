/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/job.h"

#include <malloc.h>
#include <omp.h>
#include <time.h>
#include <unistd.h>

#include "hpcprof/analysis.h"
#include "hpcprof/contexts.h"
#include "hpcprof/instructions.h"
#include "hpcprof/interrupt.h"
#include "hpcprof/mix.h"
#include "hpcprof/output.h"
#include "hpcprof/processes.h"
#include "lib/base/progress.h"
#include "lib/base/text.h"
#include "lib/database/staging.h"

#define HEAP_KEPT_BYTES (4 << 20)

struct job {
    const struct team *team;
    const struct options *options;
    char *destination;
    struct inputs inputs;
    struct merged merged;
    struct profile profile;
    struct source_files sources;
    struct outcome outcome;
    double step_start;
};

static void end_step(struct job *job, const char *what, size_t count)
{
    double now = omp_get_wtime();
    if (team_leads(job->team) && job->options->verbosity > 0)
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

static int make_staging(struct job *job, parcel *places, struct error *err)
{
    job->destination = choose_destination(job->options);
    if (staging_begin(job->destination, job->options->force, err) < 0)
        return -1;
    interrupt_guard_folder(staging_folder());
    /* It is not removed, as a merge on another node may yet be using it. */
    char *leftover = staging_find_leftover();
    if (leftover && job->options->verbosity >= 0)
        say("%s seems left by a merge that was killed; remove it if none is running", leftover);
    free(leftover);
    parcel_put_text(places, job->destination);
    parcel_put_text(places, staging_folder());
    return 0;
}

/* Refuses a destination before any work is done for it. */
static int begin_staging(struct job *job, struct error *err)
{
    const struct team *team = job->team;
    parcel places = {0};
    int rc = team_agree(team, team_leads(team) ? make_staging(job, &places, err) : 0, err);
    team_broadcast(team, &places);
    if (rc == 0 && !team_leads(team)) {
        struct cursor in = parcel_open(&places);
        const char *destination = parcel_take_text(&in), *folder = parcel_take_text(&in);
        rc = staging_join(destination, folder, err);
    }
    vec_free(&places);
    return team_agree(team, rc, err);
}

static bool has_samples(const struct merged_tree *merged)
{
    for (size_t i = 0; i < merged->metrics.count; i++)
        if (merged->metrics.at[i].samples)
            return true;
    return false;
}

static int read_measurements(struct job *job, struct error *err)
{
    const struct options *options = job->options;
    progress_step("listing files", 0);
    if (inputs_choose(&job->inputs, &job->profile, job->team, options, err) < 0)
        return -1;
    end_step(job, "process files found", job->inputs.files.count);
    if (!options->dry_run && begin_staging(job, err) < 0)
        return -1;
    analyses_begin(job->team, &job->inputs, options);
    if (merge_inputs(&job->merged, job->team, &job->inputs, !options->dry_run, err) < 0)
        return -1;
    end_step(job, "frames merged", job->merged.tree.frames.count);
    return 0;
}

static int attribute(struct job *job, struct error *err)
{
    struct binaries binaries;
    progress_step("analysing binaries", 0);
    if (binaries_analyse(&binaries, &job->profile, &job->inputs, &job->merged.tree, job->options,
                         err) < 0) {
        binaries_free(&binaries);
        return -1;
    }
    end_step(job, "binaries analysed", binaries.list.count);
    progress_step("building the tree", 0);
    struct places places;
    places_describe(&places, &job->profile, &job->sources, &job->merged.tree, &binaries);
    job->outcome.line_of_frame = contexts_build(&job->profile, &job->merged.tree, &places);
    places_free(&places);
    mix_describe(&job->profile, &job->merged.tree, &binaries, job->outcome.line_of_frame,
                 job->options);
    instructions_describe(&job->profile, &job->merged.tree, &binaries, job->outcome.line_of_frame,
                          job->options);
    binaries_free(&binaries);
    end_step(job, "contexts built", job->profile.draft.contexts.count);
    return 0;
}

/* The leader's own part, whose cost follows the tree and not the threads. */
static int describe(struct job *job, struct error *err)
{
    struct profile *profile = &job->profile;
    const struct options *options = job->options;
    if (processes_describe(profile, &job->inputs, &job->merged, err) < 0)
        return -1;
    profile->draft.title = options->title ? profile_text(profile, options->title)
                                          : profile->draft.processes.at[0].name;
    if (!has_samples(&job->merged.tree))
        say("warning: there are no samples; the run was too short, or has only just begun");
    if (attribute(job, err) < 0)
        return -1;
    progress_step("copying source files", 0);
    if (source_files_copy(&job->sources, profile, options, err) < 0)
        return -1;
    end_step(job, "source files found", profile->draft.sources.count);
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
    const struct team *team = job->team;
    if (read_measurements(job, err) < 0 ||
        team_agree(team, team_leads(team) ? describe(job, err) : 0, err) < 0)
        return -1;
    if (job->options->dry_run)
        return 0;
    if (outcome_settle(&job->outcome, err) < 0)
        return -1;
    end_step(job, "processes compared", job->profile.draft.processes.count);
    if (output_write(&job->outcome, err) < 0 ||
        team_agree(team, team_leads(team) ? staging_commit(err) : 0, err) < 0)
        return -1;
    end_step(job, "threads written", job->profile.draft.threads.count);
    progress_end();
    if (team_leads(team) && job->options->verbosity >= 0)
        name_next_command(job->destination);
    return 0;
}

int job_run(const struct team *team, const struct options *options)
{
    /* Else each process file's memory is returned to the kernel, and faulted in for the next. */
    mallopt(M_MMAP_THRESHOLD, HEAP_KEPT_BYTES / 4);
    mallopt(M_TRIM_THRESHOLD, HEAP_KEPT_BYTES);
    /* It is never freed, which for a large run takes long and ends with the process anyway. */
    static struct job job;
    job = (struct job){team, options, .step_start = omp_get_wtime()};
    outcome_init(&job.outcome, team, options, &job.inputs, &job.merged, &job.profile);
    struct error err;
    int rc = run(&job, &err);
    progress_end();
    if (rc < 0 && team_leads(team))
        say("%s", err.text);
    /* NFS will not remove a folder while a file in it is open. */
    analyses_free();
    shelf_free(&job.merged.notes);
    shelf_free(&job.outcome.rows);
    team_agree(team, 0, &err);
    staging_discard();
    return rc < 0 ? EXIT_ERROR : 0;
}
