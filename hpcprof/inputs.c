/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/inputs.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "hpcprof/scan.h"
#include "lib/base/files.h"
#include "lib/base/intern.h"

#define MAX_RUNS_LISTED 10
#define BYTES_WORTH_A_FILE 4096 /* opening one costs about as much as reading these */

struct process_id {
    uint64_t launch_key, start_ns, pid;
};

/* Several operands may hold parts of one run, so their chosen files are sorted into runs anew. */
struct chooser {
    const struct options *options;
    struct run_scanner scanner;
    VEC(struct run_list) lists;       /* by operand */
    INTERNED(struct process_id) seen; /* a file given twice, or a copy of it, counts once */
    word_list paths;                  /* as those */
    VEC(uint64_t) sizes;
};

void inputs_note_unreadable(struct profile *profile, const char *message)
{
    say("warning: left out %s", message);
    profile_note(profile, "unreadable_file", message);
}

static bool is_run_wanted(const struct options *options, const struct run_list *list, size_t index)
{
    for (size_t i = 0; i < options->runs.count; i++)
        if (strcasecmp(options->runs.at[i], "all") == 0 ||
            strcasecmp(options->runs.at[i], list->runs.at[index].id) == 0)
            return true;
    return !options->runs.count && index == 0;
}

static bool is_executable_wanted(const struct options *options, const char *path)
{
    for (size_t i = 0; i < options->executables.count; i++)
        if (strcmp(path_base(options->executables.at[i]), path_base(path)) == 0)
            return true;
    return !options->executables.count;
}

/* A copy that is smaller was made while the process ran. */
static void take_run(struct chooser *chooser, const struct run *run)
{
    for (size_t i = 0; i < run->processes.count; i++) {
        const struct run_process *process = &run->processes.at[i];
        const struct measurement_identity *who = &process->identity;
        uint32_t id =
            intern(&chooser->seen, (struct process_id){who->launch_key, who->start_ns, who->pid});
        if (id == chooser->paths.count) {
            vec_push(&chooser->paths, process->path);
            vec_push(&chooser->sizes, process->file_size);
        } else if (process->file_size > chooser->sizes.at[id]) {
            chooser->paths.at[id] = process->path;
            chooser->sizes.at[id] = process->file_size;
        }
    }
}

static void say_run(const struct run *run, const char *label)
{
    time_t start = (time_t)(run->start_ns / 1000000000);
    struct tm local;
    char when[32] = "";
    if (localtime_r(&start, &local))
        strftime(when, sizeof when, "%F %T", &local);
    say("  %s %s  %s  %u rank%s  %.60s", label, run->id, when, run->world_size,
        run->world_size == 1 ? "" : "s", run->processes.at[0].identity.command);
}

static void say_runs(const struct options *options, const struct run_list *list)
{
    for (size_t i = 0; i < list->runs.count && i < MAX_RUNS_LISTED; i++)
        say_run(&list->runs.at[i], is_run_wanted(options, list, i) ? "using" : "     ");
    if (list->runs.count > MAX_RUNS_LISTED)
        say("  and %zu older ones", list->runs.count - MAX_RUNS_LISTED);
}

static int take_operand(struct chooser *chooser, struct profile *profile, const char *path,
                        struct error *err)
{
    if (database_is_at(path))
        return error_set(err, "%s is a database already; hpcview reads it", path);
    struct run_list list;
    if (run_list_scan_all(&list, &path, 1, chooser->scanner, err) < 0)
        return -1;
    vec_push(&chooser->lists, list);
    profile->draft.input_bytes += list.bytes;

    for (size_t i = 0; i < list.unreadable.count; i++)
        inputs_note_unreadable(profile, list.unreadable.at[i]);
    for (size_t i = 0; i < list.runs.count; i++)
        if (is_run_wanted(chooser->options, &list, i))
            take_run(chooser, &list.runs.at[i]);
        else
            profile_note(profile, "other_run", list.runs.at[i].id);
    if (list.runs.count > 1 && !chooser->options->runs.count) {
        say("%s holds %zu runs; using the newest. Choose another with --run ID, or add them up "
            "with --run all:",
            path, list.runs.count);
        say_runs(chooser->options, &list);
    }
    return 0;
}

static bool has_run(const struct chooser *chooser, const char *id)
{
    for (size_t list = 0; list < chooser->lists.count; list++)
        for (size_t i = 0; i < chooser->lists.at[list].runs.count; i++)
            if (strcasecmp(chooser->lists.at[list].runs.at[i].id, id) == 0)
                return true;
    return strcasecmp(id, "all") == 0;
}

static int check_run_ids(const struct chooser *chooser, struct error *err)
{
    const struct options *options = chooser->options;
    for (size_t i = 0; i < options->runs.count; i++) {
        if (has_run(chooser, options->runs.at[i]))
            continue;
        for (size_t list = 0; list < chooser->lists.count; list++)
            say_runs(options, &chooser->lists.at[list]);
        return error_set(err, "there is no run '%s'; give --run one of the ids above, or all",
                         options->runs.at[i]);
    }
    return 0;
}

static int choose_runs(struct inputs *inputs, struct chooser *chooser, struct profile *profile,
                       struct error *err)
{
    const word_list *operands = &chooser->options->operands;
    for (size_t i = 0; i < operands->count; i++)
        if (take_operand(chooser, profile, operands->at[i], err) < 0)
            return -1;
    if (check_run_ids(chooser, err) < 0)
        return -1;
    inputs->is_whole_directory = chooser->lists.count == 1 && chooser->lists.at[0].runs.count == 1;
    if (!inputs->is_whole_directory ||
        chooser->paths.count < chooser->lists.at[0].runs.at[0].processes.count)
        return run_list_scan_all(&inputs->chosen, chooser->paths.at, chooser->paths.count,
                                 chooser->scanner, err);
    inputs->chosen = chooser->lists.at[--chooser->lists.count];
    return 0;
}

static int compare_inputs(const void *left, const void *right)
{
    const struct input *a = left, *b = right;
    return COMPARE((uint32_t)a->process->rank, (uint32_t)b->process->rank)
               ?: COMPARE(a->process->identity.start_ns, b->process->identity.start_ns)
                      ?: strcmp(a->process->path, b->process->path);
}

static int list_files(struct inputs *inputs, const struct options *options, struct error *err)
{
    const struct run *runs = inputs->chosen.runs.at;
    for (uint32_t run = 0; run < inputs->chosen.runs.count; run++)
        for (size_t i = 0; i < runs[run].processes.count; i++)
            if (is_executable_wanted(options, runs[run].processes.at[i].identity.executable))
                vec_push(&inputs->files, (struct input){&runs[run].processes.at[i], run});
    vec_sort(&inputs->files, compare_inputs);
    if (!inputs->files.count)
        return error_set(err, "--only-exe leaves no process; the first one ran %s",
                         runs->processes.at[0].identity.executable);
    return 0;
}

static void name_runs(const struct run_list *chosen, struct profile *profile, size_t operand_count)
{
    char *ids = alloc_zeroed(chosen->runs.count, sizeof chosen->runs.at->id), *end = ids;
    for (size_t i = 0; i < chosen->runs.count; i++)
        end = stpcpy(stpcpy(end, i ? "," : ""), chosen->runs.at[i].id);
    profile->draft.run_id = profile_text(profile, ids);
    if (chosen->runs.count > 1)
        say("adding up %zu runs: %s", chosen->runs.count, ids);
    else if (operand_count > 1)
        say("merging %zu operands, all of run %s", operand_count, ids);
    free(ids);
}

static int choose(struct inputs *out, struct profile *profile, const struct team *team,
                  const struct options *options, struct error *err)
{
    struct chooser chooser = {.options = options, .scanner = scan_with_team(team)};
    int rc = choose_runs(out, &chooser, profile, err);
    for (size_t i = 0; i < chooser.lists.count; i++)
        run_list_free(&chooser.lists.at[i]);
    vec_free(&chooser.lists);
    vec_free(&chooser.paths);
    vec_free(&chooser.sizes);
    intern_free(&chooser.seen);
    return rc;
}

static uint64_t weight_of(const struct input *input)
{
    return input->process->file_size + BYTES_WORTH_A_FILE;
}

/* Each member takes a run of files, with about the same bytes. */
static struct range find_own_files(const struct inputs *inputs, const struct team *team)
{
    uint64_t total = 0, before = 0;
    for (size_t i = 0; i < inputs->files.count; i++)
        total += weight_of(&inputs->files.at[i]);
    struct range own = {0}, bytes = team_part(team, total);
    for (size_t i = 0; i < inputs->files.count; before += weight_of(&inputs->files.at[i++])) {
        uint64_t middle = before + weight_of(&inputs->files.at[i]) / 2;
        own.first += middle < bytes.first;
        own.end += middle < bytes.end;
    }
    return own;
}

static int check_reach(const struct inputs *inputs, struct error *err)
{
    if (inputs->own.first == inputs->own.end)
        return 0;
    const char *path = inputs->files.at[inputs->own.first].process->path;
    if (access(path, R_OK) == 0)
        return 0;
    return error_set(err, "cannot read %s: %m; all ranks must find the measurements at that path",
                     path);
}

int inputs_choose(struct inputs *out, struct profile *profile, const struct team *team,
                  const struct options *options, struct error *err)
{
    *out = (struct inputs){0};
    int rc = team_leads(team) ? choose(out, profile, team, options, err) : 0;
    scan_end(team);
    if (team_agree(team, rc, err) < 0)
        return -1;
    scan_share_runs(&out->chosen, team);
    if (team_agree(team, list_files(out, options, err), err) < 0)
        return -1;
    out->own = find_own_files(out, team);
    if (team_agree(team, team_leads(team) ? 0 : check_reach(out, err), err) < 0)
        return -1;
    if (!team_leads(team))
        return 0;
    if (options->executables.count) /* so that hpcview never takes this for the whole run */
        profile->draft.input_bytes = UINT64_MAX;
    name_runs(&out->chosen, profile, options->operands.count);
    return 0;
}
