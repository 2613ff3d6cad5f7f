/* SPDX-License-Identifier: BSD-3-Clause */
/* main.c - make-measurements: a large job's measurements, from those of a small real one. */
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/measurements/copy.h"
#include "lib/measurement/topology.h"

static const char usage[] =
    "Usage: make-measurements MEASUREMENTS THREADS OUTPUT\n"
    "Repeats the ranks of the newest run, with variations, until there are at least THREADS\n"
    "threads. Prints the numbers of ranks and threads. OUTPUT links to MEASUREMENTS' binaries.\n";

/* Returns how many threads they have, or 0. */
static size_t open_originals(struct job *job, const struct run *run, struct error *err)
{
    size_t threads = 0;
    for (uint32_t rank = 0; rank < run->world_size; rank++) {
        if (rank == run->processes.count || run->processes.at[rank].rank != (int32_t)rank) {
            error_set(err, "rank %u is missing", rank);
            return 0;
        }
        struct original original;
        int rc = original_open(&original, &run->processes.at[rank], err);
        vec_push(&job->originals, original);
        if (rc < 0)
            return 0;
        threads += original.thread_count;
    }
    return threads;
}

static int link_to(char *target, char *name, struct error *err)
{
    char *absolute = realpath(target, NULL);
    int rc = absolute && symlink(absolute, name) < 0 ? error_set(err, "%s: %m", name) : 0;
    free(absolute);
    free(target);
    free(name);
    return rc;
}

static int make_folders(const struct job *job, const char *from, struct error *err)
{
    if (mkdir(job->directory, 0777) < 0)
        return error_set(err, "cannot create %s: %m", job->directory);
    char *topologies = alloc_format("%s/" MEASUREMENT_TOPOLOGIES, job->directory);
    int rc = files_make_directories(topologies, err)
                 ?: link_to(alloc_format("%s/" MEASUREMENT_BINARIES, from),
                            alloc_format("%s/" MEASUREMENT_BINARIES, job->directory), err);
    free(topologies);
    const struct measurement_identity *first = &job->originals.at[0].process->identity;
    for (uint32_t rank = 0; rc == 0 && rank < job->world_size; rank += RANKS_PER_HOST) {
        char *host = copy_host_name(rank);
        rc = link_to(topology_path(from, first->host, first->job_key),
                     topology_path(job->directory, host, first->job_key), err);
        free(host);
    }
    return rc;
}

static int write_ranks(const struct job *job, struct error *err)
{
    _Atomic bool failed = false;
#pragma omp parallel for schedule(dynamic, 64)
    for (uint32_t rank = 0; rank < job->world_size; rank++) {
        struct error cause;
        if (!failed && copy_write(job, rank, &cause) < 0 && !atomic_exchange(&failed, true))
            *err = cause;
    }
    return failed ? -1 : 0;
}

static int multiply(const char *from, size_t wanted, const char *to, struct error *err)
{
    struct run_list list;
    if (run_list_scan(&list, from, err) < 0)
        return -1;
    struct job job = {.directory = to};
    size_t threads = open_originals(&job, &list.runs.at[0], err);
    size_t copies = threads ? (wanted + threads - 1) / threads : 0;
    job.world_size = (uint32_t)(copies * job.originals.count);
    int rc = !threads ? -1 : make_folders(&job, from, err) ?: write_ranks(&job, err);
    if (rc == 0)
        printf("%u %zu\n", job.world_size, copies * threads);
    for (size_t i = 0; i < job.originals.count; i++)
        original_close(&job.originals.at[i]);
    vec_free(&job.originals);
    run_list_free(&list);
    return rc;
}

int main(int argc, char **argv)
{
    char *end = NULL;
    long threads = argc == 4 ? strtol(argv[2], &end, 10) : 0;
    if (threads < 1 || threads > MEASUREMENT_MAX_RANKS / 2 || *end) {
        fputs(usage, stderr);
        return 2;
    }
    struct error err;
    if (multiply(argv[1], (size_t)threads, argv[3], &err) == 0)
        return 0;
    say("%s", err.text);
    return 2;
}
