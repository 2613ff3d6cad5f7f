/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/inputs.h"

#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

#include "lib/base/files.h"
#include "lib/base/intern.h"

#define MAX_RUNS_LISTED 10

struct file_id {
    uint64_t device, inode;
};

struct run_rank {
    uint32_t run;
    int32_t rank;
};

struct chooser {
    struct inputs *inputs;
    const struct options *options;
    /* An operand given twice, under any name, must not count twice. */
    INTERNED(struct file_id) files_seen;
    INTERNED(struct run_rank) ranks_seen;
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

static uint32_t find_run(const struct inputs *inputs, const char *id)
{
    uint32_t i = 0;
    while (i < inputs->runs.count && strcasecmp(inputs->runs.at[i]->id, id) != 0)
        i++;
    return i;
}

static bool is_new_file(struct chooser *chooser, const char *path)
{
    struct stat status;
    size_t known = chooser->files_seen.count;
    return stat(path, &status) < 0 ||
           intern(&chooser->files_seen, (struct file_id){status.st_dev, status.st_ino}) == known;
}

static void take_run(struct chooser *chooser, const struct run *run)
{
    struct inputs *inputs = chooser->inputs;
    uint32_t index = find_run(inputs, run->id);
    if (index == inputs->runs.count)
        vec_push(&inputs->runs, run); // NOLINT(bugprone-sizeof-expression): an array of pointers
    for (size_t i = 0; i < run->processes.count; i++) {
        const struct run_process *process = &run->processes.at[i];
        if (!is_executable_wanted(chooser->options, process->identity.executable) ||
            !is_new_file(chooser, process->path))
            continue;
        /* Files that were named one by one may each pass for the same rank. */
        size_t known = chooser->ranks_seen.count;
        bool is_first =
            intern(&chooser->ranks_seen, (struct run_rank){index, process->rank}) == known;
        vec_push(&inputs->files, (struct input){process, is_first ? process->rank : -1, index});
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

static void take_operand(struct chooser *chooser, struct profile *profile, size_t operand)
{
    const struct options *options = chooser->options;
    const struct run_list *list = &chooser->inputs->lists.at[operand];
    for (size_t i = 0; i < list->unreadable.count; i++)
        inputs_note_unreadable(profile, list->unreadable.at[i]);
    for (size_t i = 0; i < list->runs.count; i++)
        if (is_run_wanted(options, list, i))
            take_run(chooser, &list->runs.at[i]);
        else
            profile_note(profile, "other_run", list->runs.at[i].id);
    if (list->runs.count > 1 && !options->runs.count) {
        say("%s holds %zu runs; using the newest. Choose another with --run ID, or add them up "
            "with --run all:",
            options->operands.at[operand], list->runs.count);
        say_runs(options, list);
    }
}

static int check_choice(const struct inputs *inputs, const struct options *options,
                        struct error *err)
{
    for (size_t i = 0; i < options->runs.count; i++) {
        const char *id = options->runs.at[i];
        if (strcasecmp(id, "all") == 0 || find_run(inputs, id) < inputs->runs.count)
            continue;
        for (size_t list = 0; list < inputs->lists.count; list++)
            say_runs(options, &inputs->lists.at[list]);
        return error_set(err, "there is no run '%s'; give --run one of the ids above, or all", id);
    }
    if (!inputs->files.count)
        return error_set(err, "--only-exe leaves no process; the first one ran %s",
                         inputs->runs.at[0]->processes.at[0].identity.executable);
    return 0;
}

static int compare_inputs(const void *left, const void *right)
{
    const struct input *a = left, *b = right;
    return COMPARE((uint32_t)a->rank, (uint32_t)b->rank)
               ?: COMPARE(a->process->identity.start_ns, b->process->identity.start_ns)
                      ?: strcmp(a->process->path, b->process->path);
}

static void name_runs(const struct inputs *inputs, struct profile *profile)
{
    char *ids = alloc_zeroed(inputs->runs.count, sizeof inputs->runs.at[0]->id), *end = ids;
    for (size_t i = 0; i < inputs->runs.count; i++)
        end = stpcpy(stpcpy(end, i ? "," : ""), inputs->runs.at[i]->id);
    profile->run_id = profile_text(profile, ids);
    if (inputs->runs.count > 1)
        say("adding up %zu runs: %s", inputs->runs.count, ids);
    else if (inputs->lists.count > 1)
        say("merging %zu operands, all of run %s", inputs->lists.count, ids);
    free(ids);
}

static int scan_operand(struct inputs *inputs, struct profile *profile, const char *path,
                        struct error *err)
{
    if (database_is_at(path))
        return error_set(err, "%s is a database already; hpcview reads it", path);
    /* Before the files are read, so that the database never looks newer than it is. */
    profile->input_bytes += database_input_bytes(path);
    struct run_list list;
    if (run_list_scan(&list, path, err) < 0)
        return -1;
    vec_push(&inputs->lists, list);
    return 0;
}

int inputs_choose(struct inputs *out, struct profile *profile, const struct options *options,
                  struct error *err)
{
    *out = (struct inputs){0};
    for (size_t i = 0; i < options->operands.count; i++)
        if (scan_operand(out, profile, options->operands.at[i], err) < 0)
            return -1;
    if (options->executables.count) /* so that hpcview never takes this for the whole run */
        profile->input_bytes = UINT64_MAX;
    struct chooser chooser = {.inputs = out, .options = options};
    for (size_t i = 0; i < out->lists.count; i++)
        take_operand(&chooser, profile, i);
    intern_free(&chooser.files_seen);
    intern_free(&chooser.ranks_seen);
    if (check_choice(out, options, err) < 0)
        return -1;
    vec_sort(&out->files, compare_inputs);
    name_runs(out, profile);
    return 0;
}

void inputs_free(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->lists.count; i++)
        run_list_free(&inputs->lists.at[i]);
    vec_free(&inputs->lists);
    vec_free(&inputs->runs);
    vec_free(&inputs->files);
}
