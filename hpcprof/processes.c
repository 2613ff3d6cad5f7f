/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/processes.h"

#include <signal.h>

#include "lib/base/files.h"

#define MAX_LIST_SAID 200 /* characters of a list of ranks in a warning */

static const char *const state_names[STATE_KINDS] = {[STATE_UNFINISHED] = "unfinished",
                                                     [STATE_EXITED] = "exited",
                                                     [STATE_SIGNALLED] = "signalled",
                                                     [STATE_EXECED] = "execed"};

static int collect(void *unused, const struct merged_input *input, struct error *err)
{
    (void)unused, (void)err;
    struct notes *notes = input->notes;
    const struct measurement_status *status = &input->file->status;
    for (enum count_kind kind = 0; kind < COUNT_KINDS; kind++)
        notes_add_quality(notes, measurement_count_name(kind), "", (double)status->counts[kind]);
    notes_add_quality(notes, "cpu_user_seconds", "", (double)status->user_ns / 1e9);
    notes_add_quality(notes, "cpu_system_seconds", "", (double)status->system_ns / 1e9);
    notes_add_quality(notes, "cpu_gap_seconds", "", input->file->cpu_gap_ns / 1e9);
    notes_add_quality(notes, "peak_rss_bytes", "", (double)status->peak_rss_bytes);
    notes_add_quality(notes, "ended", state_names[status->state], 0);
    notes_add_quality(notes, "end_code", "", status->code);
    notes_add_quality(notes, "ignored_bytes", "", (double)input->file->ignored_bytes);
    return 0;
}

const struct analysis processes_analysis = {.collect = collect};

static void add_process(struct profile *profile, const struct input *input,
                        const struct merged_process *merged)
{
    const struct measurement_identity *identity = &input->process->identity;
    struct db_process process = {.start_ns = identity->start_ns,
                                 .elapsed_ns = merged->elapsed_ns,
                                 .rank = input->process->rank,
                                 .pid = identity->pid};
    process.name = profile_text(profile, path_base(identity->executable));
    process.host = profile_text(profile, identity->host);
    process.command = profile_text(profile, identity->command);
    vec_push(&profile->draft.processes, process);
}

struct rank_range {
    uint32_t first, last;
};

/* Some of a run's processes. */
struct party {
    VEC(struct rank_range) ranks;
    size_t others;
};

static void add_ranks(struct party *party, uint32_t first, uint32_t last)
{
    if (party->ranks.count && party->ranks.at[party->ranks.count - 1].last + 1 == first)
        party->ranks.at[party->ranks.count - 1].last = last;
    else
        vec_push(&party->ranks, (struct rank_range){first, last});
}

static void add_member(struct party *party, int32_t rank)
{
    if (rank < 0)
        party->others++;
    else
        add_ranks(party, (uint32_t)rank, (uint32_t)rank);
}

/* Such as "2, 5-7". The caller frees it. */
static char *list_ranks(const struct party *party, size_t length_limit)
{
    char *text = alloc_zeroed(party->ranks.count + 1, sizeof ", 4294967295-4294967295");
    size_t length = 0, i = 0;
    for (; i < party->ranks.count && length < length_limit; i++) {
        struct rank_range range = party->ranks.at[i];
        length += (size_t)sprintf(text + length, "%s%u", i ? ", " : "", range.first);
        if (range.last != range.first)
            length += (size_t)sprintf(text + length, "-%u", range.last);
    }
    if (i < party->ranks.count)
        sprintf(text + length, ", ...");
    return text;
}

/* Says "ranks 2, 5-7 and 1 other process: WHAT", unless there is nobody, and frees the party. */
static void warn_of(struct party *party, const char *run, const char *what)
{
    char *ranks = list_ranks(party, MAX_LIST_SAID);
    char others[64] = "";
    if (party->others)
        snprintf(others, sizeof others, "%s%zu other process%s", *ranks ? " and " : "",
                 party->others, party->others == 1 ? "" : "es");
    const char *noun = strpbrk(ranks, ",-") ? "ranks " : "rank ";
    if (*ranks || *others)
        say("warning: %s%s%s%s: %s", run, *ranks ? noun : "", ranks, others, what);
    free(ranks);
    vec_free(&party->ranks);
}

struct casualties {
    struct party missing, unfinished, cut, signalled[NSIG];
    uint32_t world_size;
};

static void find_casualties(struct casualties *out, const struct inputs *inputs,
                            const struct merged *merged, uint32_t run)
{
    uint32_t expected = 0;
    for (size_t i = 0; i < inputs->files.count; i++) {
        const struct merged_process *process = &merged->processes[i];
        int32_t rank = inputs->files.at[i].process->rank, code = process->code;
        if (inputs->files.at[i].run != run || !process->is_read)
            continue;
        if (rank >= 0) {
            if ((uint32_t)rank > expected)
                add_ranks(&out->missing, expected, (uint32_t)rank - 1);
            expected = (uint32_t)rank + 1;
        }
        if (process->is_cut)
            add_member(&out->cut, rank);
        else if (process->state == STATE_UNFINISHED)
            add_member(&out->unfinished, rank);
        if (process->state == STATE_SIGNALLED && rank >= 0 && code > 0 && code < NSIG)
            add_member(&out->signalled[code], rank);
    }
    out->world_size = inputs->chosen.runs.at[run].world_size;
    if (expected < out->world_size)
        add_ranks(&out->missing, expected, out->world_size - 1);
}

static void report_run(struct profile *profile, const struct inputs *inputs,
                       const struct merged *merged, uint32_t run)
{
    struct casualties found = {0};
    find_casualties(&found, inputs, merged, run);
    if (found.world_size > profile->draft.world_size)
        profile->draft.world_size = found.world_size;
    if (found.missing.ranks.count) {
        char *ranks = list_ranks(&found.missing, SIZE_MAX);
        profile_note(profile, "missing_ranks", ranks);
        free(ranks);
    }

    char label[32] = "", what[128];
    if (inputs->chosen.runs.count > 1)
        snprintf(label, sizeof label, "run %s, ", inputs->chosen.runs.at[run].id);
    snprintf(what, sizeof what, "missing from the %u that ran, so totals are too low",
             found.world_size);
    warn_of(&found.missing, label, what);
    warn_of(&found.unfinished, label,
            "still running, or killed; the profile holds what was written so far");
    warn_of(&found.cut, label,
            "file cut short or damaged; the profile holds what came before that point");
    for (int number = 1; number < NSIG; number++) {
        snprintf(what, sizeof what, "ended by signal %d (%s)", number, strsignal(number));
        warn_of(&found.signalled[number], label, what);
    }
}

int processes_describe(struct profile *profile, const struct inputs *inputs,
                       const struct merged *merged, struct error *err)
{
    const char **failures = alloc_zeroed(inputs->files.count, sizeof *failures);
    for (struct cursor in = parcel_open(&merged->failures); in.left;) {
        size_t input;
        parcel_take(&in, &input);
        failures[input] = parcel_take_text(&in);
    }
    for (size_t i = 0; i < inputs->files.count; i++)
        if (failures[i])
            inputs_note_unreadable(profile, failures[i]);
        else
            add_process(profile, &inputs->files.at[i], &merged->processes[i]);
    free(failures);
    if (!profile->draft.processes.count)
        return error_set(err, "no process file could be read");
    for (uint32_t run = 0; run < inputs->chosen.runs.count; run++)
        report_run(profile, inputs, merged, run);
    return 0;
}
