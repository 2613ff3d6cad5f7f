/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcprof/scan.h"

static void pack_process(parcel *out, const struct run_process *process)
{
    parcel_put(out, process);
    parcel_put_text(out, process->path);
    parcel_put_text(out, process->identity.host);
    parcel_put_text(out, process->identity.executable);
    parcel_put_text(out, process->identity.command);
}

static struct run_process unpack_process(struct cursor *in)
{
    struct run_process process;
    parcel_take(in, &process);
    process.path = parcel_copy_text(in);
    process.identity.host = parcel_copy_text(in);
    process.identity.executable = parcel_copy_text(in);
    process.identity.command = parcel_copy_text(in);
    return process;
}

static int identify(void *candidates, size_t index, struct error *err)
{
    (void)err;
    run_identify((struct run_candidate *)candidates + index);
    return 0;
}

static void identify_own(const struct team *team, struct run_candidate *own, size_t count)
{
    struct error unused;
    team_work(team, "finding measurements", (struct range){0, count}, identify, own, &unused);
}

static void lead_scan(void *state, struct run_candidate *candidates, size_t count)
{
    const struct team *team = state;
    size_t own = team_part(team, count).end;
    parcel message = {0};
    parcel_put(&message, &count);
    for (size_t i = own; i < count; i++)
        parcel_put_text(&message, candidates[i].process.path);
    team_broadcast(team, &message);
    identify_own(team, candidates, own);
    message.count = 0;
    team_gather(team, &message);
    struct cursor in = parcel_open(&message);
    for (struct run_candidate *at = candidates + own; at < candidates + count; at++) {
        free(at->process.path);
        at->process = unpack_process(&in);
        at->fault = parcel_copy_text(&in);
        if (at->fault) { /* it may be that member's alone, which must not leave the file out */
            free(at->fault);
            run_identify(at);
        }
    }
    vec_free(&message);
}

static void help_scan(const struct team *team, struct cursor in)
{
    size_t count;
    parcel_take(&in, &count);
    struct range own = team_part(team, count);
    for (size_t i = count / team->size; i < own.first; i++)
        parcel_take_text(&in);
    count = own.end - own.first;
    struct run_candidate *candidates = alloc_zeroed(count, sizeof *candidates);
    for (size_t i = 0; i < count; i++)
        candidates[i].process =
            (struct run_process){.path = (char *)parcel_take_text(&in), .rank = -1};
    identify_own(team, candidates, count);
    parcel answer = {0};
    for (struct run_candidate *at = candidates; at < candidates + count; at++) {
        pack_process(&answer, &at->process);
        parcel_put_text(&answer, at->fault);
        measurement_identity_free(&at->process.identity);
        free(at->fault);
    }
    free(candidates);
    team_gather(team, &answer);
    vec_free(&answer);
}

struct run_scanner scan_with_team(const struct team *team)
{
    return (struct run_scanner){lead_scan, (void *)team};
}

void scan_end(const struct team *team)
{
    parcel message = {0};
    for (team_broadcast(team, &message); message.count; team_broadcast(team, &message))
        help_scan(team, parcel_open(&message));
    vec_free(&message);
}

void scan_share_runs(struct run_list *list, const struct team *team)
{
    parcel message = {0};
    for (size_t i = 0; team->size > 1 && i < list->runs.count; i++) {
        const struct run *run = &list->runs.at[i];
        parcel_put(&message, run);
        for (size_t k = 0; k < run->processes.count; k++)
            pack_process(&message, &run->processes.at[k]);
    }
    team_broadcast(team, &message);
    for (struct cursor in = parcel_open(&message); !team_leads(team) && in.left;) {
        struct run run;
        parcel_take(&in, &run);
        run.processes.at = alloc_zeroed(run.processes.count, sizeof *run.processes.at);
        run.processes.capacity = run.processes.count;
        for (size_t k = 0; k < run.processes.count; k++)
            run.processes.at[k] = unpack_process(&in);
        vec_push(&list->runs, run);
    }
    vec_free(&message);
}
