/* SPDX-License-Identifier: BSD-3-Clause */
/* Files are grouped in two steps. A launch is one hpcrun with all its descendants. A run is the
 * launches of one job, one for each rank. */
#include "lib/measurement/runs.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>

#include "lib/base/intern.h"
#include "lib/measurement/reader.h"

/* With no job key, ranks that start further apart than this belong to different jobs. */
#define LAUNCH_WINDOW_NS (120 * 1000000000ull)
#define FILES_WORTH_THREADS 256

typedef VEC(struct run_process) process_list;
typedef VEC(struct run_candidate) candidate_list;

void run_identify(struct run_candidate *candidate)
{
    struct run_process *file = &candidate->process;
    struct stat status;
    file->file_size = stat(file->path, &status) == 0 ? (uint64_t)status.st_size : 0;
    struct error err;
    int rc = measurement_read_identity(&file->identity, file->path, &err);
    candidate->fault = rc < 0 ? alloc_text(err.text) : NULL;
    candidate->is_too_new = rc == MEASUREMENT_TOO_NEW;
}

static void identify_here(void *unused, struct run_candidate *candidates, size_t count)
{
    (void)unused;
#pragma omp parallel for schedule(dynamic, 32) if (count >= FILES_WORTH_THREADS)
    for (size_t i = 0; i < count; i++)
        run_identify(&candidates[i]);
}

static void add_candidate(candidate_list *candidates, char *path)
{
    vec_push(candidates, (struct run_candidate){.process = {.path = path, .rank = -1}});
}

static int is_process_file(const struct dirent *entry)
{
    const char *suffix = strrchr(entry->d_name, '.');
    return suffix && strcmp(suffix, MEASUREMENT_SUFFIX) == 0;
}

static int add_candidates(candidate_list *candidates, const char *path, struct error *err)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISDIR(status.st_mode)) {
        add_candidate(candidates, alloc_text(path));
        return 0;
    }
    struct dirent **entries;
    int count = scandir(path, &entries, is_process_file, alphasort);
    if (count < 0)
        return error_set(err, "%s: %m", path);
    for (int i = 0; i < count; i++) {
        add_candidate(candidates, alloc_format("%s/%s", path, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return 0;
}

static int find_files(struct run_list *out, process_list *files, const char *const *paths,
                      size_t count, struct run_scanner scanner, struct error *err)
{
    candidate_list candidates = {0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < count; i++)
        rc = add_candidates(&candidates, paths[i], err);
    if (candidates.count)
        scanner.identify_all(scanner.state, candidates.at, candidates.count);
    for (size_t i = 0; i < candidates.count; i++) {
        const struct run_candidate *candidate = &candidates.at[i];
        out->bytes += candidate->process.file_size;
        if (!candidate->fault) {
            vec_push(files, candidate->process);
            continue;
        }
        if (rc == 0 && candidate->is_too_new)
            rc = error_set(err, "%s", candidate->fault);
        vec_push(&out->unreadable, candidate->fault);
        free(candidate->process.path);
    }
    vec_free(&candidates);
    return rc;
}

static int compare_launches(const void *left, const void *right)
{
    const struct measurement_identity *a = &((const struct run_process *)left)->identity;
    const struct measurement_identity *b = &((const struct run_process *)right)->identity;
    return COMPARE(a->job_key, b->job_key)       ?:
           COMPARE(a->launch_ns, b->launch_ns)   ?:
           COMPARE(a->launch_key, b->launch_key) ?:
           COMPARE(a->start_ns, b->start_ns)     ?:
                                                   COMPARE(a->pid, b->pid);
}

/* The ranks that each run already has, as (run, rank) pairs. */
typedef INTERNED(uint64_t) seat_set;

static bool take_seat(seat_set *seats, size_t run, int32_t rank)
{
    size_t taken = seats->count;
    return intern(seats, (uint64_t)run << 32 | (uint32_t)rank) == taken;
}

static bool is_same_job(const struct measurement_identity *first,
                        const struct measurement_identity *later)
{
    return first->job_key == later->job_key && first->world_size == later->world_size &&
           first->rank >= 0 && later->rank >= 0 &&
           (first->job_key || later->launch_ns - first->launch_ns < LAUNCH_WINDOW_NS);
}

/* A rank that is launched twice in one job, as by a script, starts a second run. */
static struct run *find_run(struct run_list *out, seat_set *seats,
                            const struct measurement_identity *launch)
{
    size_t oldest = out->runs.count;
    while (oldest && is_same_job(&out->runs.at[oldest - 1].processes.at[0].identity, launch))
        oldest--;
    for (size_t i = oldest; i < out->runs.count; i++)
        if (take_seat(seats, i, launch->rank))
            return &out->runs.at[i];

    take_seat(seats, out->runs.count, launch->rank);
    struct run run = {.start_ns = launch->launch_ns, .world_size = 1};
    snprintf(run.id, sizeof run.id, "%08x", (uint32_t)launch->launch_key);
    vec_push(&out->runs, run);
    return &out->runs.at[out->runs.count - 1];
}

static uint64_t cpu_time_ns(const struct run_process *process)
{
    struct measurement measurement;
    struct error ignored; /* whoever merges the file reports it */
    if (measurement_load(&measurement, process->path, &ignored) < 0)
        return 0;
    uint64_t cpu_ns = measurement.status.user_ns + measurement.status.system_ns;
    measurement_free(&measurement);
    return cpu_ns;
}

/* A rank's wrapper scripts and children share its environment. The rank itself is no fork, links
 * MPI, or failing that works hardest. */
static int standing(const struct run_process *process)
{
    return 2 * (process->identity.origin != ORIGIN_FORK) + process->identity.links_mpi;
}

/* Finding the CPU time means reading the whole file, so only a tie is settled that way. */
static void choose_rank(struct run_process *group, size_t count, int32_t rank)
{
    struct run_process *best = group, *end = group + count;
    for (struct run_process *rival = group + 1; rival < end; rival++)
        best = standing(rival) > standing(best) ? rival : best;
    uint64_t best_ns = 0;
    for (struct run_process *rival = best + 1; rival < end; rival++) {
        if (standing(rival) < standing(best))
            continue;
        best_ns = best_ns ?: cpu_time_ns(best);
        uint64_t rival_ns = cpu_time_ns(rival);
        if (rival_ns > best_ns)
            best = rival, best_ns = rival_ns;
    }
    best->rank = rank;
}

static int compare_claims(const void *a, const void *b)
{
    return COMPARE(((const struct run_process *)a)->identity.rank,
                   ((const struct run_process *)b)->identity.rank)
               ?: compare_launches(a, b);
}

static int compare_ranks(const void *a, const void *b)
{
    return COMPARE((uint32_t)((const struct run_process *)a)->rank,
                   (uint32_t)((const struct run_process *)b)->rank)
               ?: compare_launches(a, b);
}

static void assign_ranks(struct run *run)
{
    vec_sort(&run->processes, compare_claims);
    struct run_process *all = run->processes.at;
    size_t count = run->processes.count;
    bool has_ranks = all[count - 1].identity.rank >= 0;
    for (size_t start = 0, end; start < count; start = end) {
        int32_t rank = all[start].identity.rank;
        for (end = start; end < count && all[end].identity.rank == rank; end++)
            if (run->world_size < all[end].identity.world_size)
                run->world_size = all[end].identity.world_size;
        if (rank >= 0 || !has_ranks)
            choose_rank(all + start, end - start, has_ranks ? rank : 0);
        if (rank >= (int32_t)run->world_size)
            run->world_size = (uint32_t)rank + 1;
    }
    vec_sort(&run->processes, compare_ranks);
}

static int compare_newest_first(const void *left, const void *right)
{
    const struct run *a = left, *b = right;
    return COMPARE(b->start_ns, a->start_ns) ?: strcmp(a->id, b->id);
}

int run_list_scan(struct run_list *out, const char *path, struct error *err)
{
    return run_list_scan_all(out, &path, 1, (struct run_scanner){identify_here, NULL}, err);
}

int run_list_scan_all(struct run_list *out, const char *const *paths, size_t count,
                      struct run_scanner scanner, struct error *err)
{
    *out = (struct run_list){0};
    process_list files = {0};
    int rc = find_files(out, &files, paths, count, scanner, err);
    if (rc == 0 && !files.count && out->unreadable.count)
        rc = error_set(err, "%s", out->unreadable.at[0]);
    else if (rc == 0 && !files.count)
        rc = error_set(err, "%s holds no measurements (*%s); make some with `hpcrun PROGRAM`",
                       paths[0], MEASUREMENT_SUFFIX);

    vec_sort(&files, compare_launches);
    seat_set seats = {0};
    struct run *run = NULL;
    for (size_t i = 0; i < files.count; i++) {
        if (!run || files.at[i].identity.launch_key != files.at[i - 1].identity.launch_key)
            run = find_run(out, &seats, &files.at[i].identity);
        vec_push(&run->processes, files.at[i]);
    }
    intern_free(&seats);
    vec_free(&files);

    for (size_t i = 0; rc == 0 && i < out->runs.count; i++)
        assign_ranks(&out->runs.at[i]);
    vec_sort(&out->runs, compare_newest_first);
    if (rc < 0)
        run_list_free(out);
    return rc;
}

void run_list_free(struct run_list *list)
{
    for (size_t r = 0; r < list->runs.count; r++) {
        struct run *run = &list->runs.at[r];
        for (size_t i = 0; i < run->processes.count; i++) {
            free(run->processes.at[i].path);
            measurement_identity_free(&run->processes.at[i].identity);
        }
        vec_free(&run->processes);
    }
    for (size_t i = 0; i < list->unreadable.count; i++)
        free(list->unreadable.at[i]);
    vec_free(&list->runs);
    vec_free(&list->unreadable);
}
